package draft

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A LaunchSite is what the compiler can tell of one <<<...>>> in host code.
type LaunchSite struct {
	Grid, Block device.Dim3 // a size is zero if it is not constant
	SharedBytes int64       // negative if not constant
	Args        int
	Constants   map[int]int64 // by position
}

const stubMarker = "__device_stub__"

// kernelOf returns which of the kernels a host function launches, or "". A stub's
// symbol is its kernel's with a marker before the name, and so a longer length.
func kernelOf(stub string, kernels []string) string {
	before, after, isStub := strings.Cut(stub, stubMarker)
	candidates := []string{after} // extern "C"
	for digits := 2; digits <= min(4, len(before)); digits++ {
		if length, err := strconv.Atoi(before[len(before)-digits:]); err == nil {
			candidates = append(candidates, before[:len(before)-digits]+strconv.Itoa(length-len(stubMarker))+after)
		}
	}
	if i := slices.IndexFunc(candidates, func(symbol string) bool { return slices.Contains(kernels, symbol) }); isStub && i >= 0 {
		return candidates[i]
	}
	return ""
}

type launchRequest struct {
	HostBitcode []byte
	Kernels     []string
}

var readLaunches = toolchain.Define("kernel.launches", func(r launchRequest) (map[string][]LaunchSite, error) {
	context := llvm.NewContext()
	defer context.Dispose()
	module, err := context.Parse("host", r.HostBitcode)
	if err != nil {
		return nil, err
	}
	// In a whole program, wrappers vanish once inlined, and only their real arguments remain.
	whole := module.Function("main") != 0
	for _, fn := range module.Functions() {
		if strings.Contains(fn.Name(), stubMarker) {
			fn.RemoveAttributes(llvm.OnFunction, "alwaysinline")
			context.AddAttribute(fn, "noinline")
			fn.SetLinkage(llvm.ExternalLinkage)
		} else if whole && !fn.IsDeclaration() && fn.Name() != "main" {
			fn.Internalise()
		}
	}
	if err := module.RunPasses("globalopt,function(sroa),ipsccp,cgscc(inline,function(sroa,early-cse,instcombine<no-verify-fixpoint>)),ipsccp,globaldce", 0); err != nil {
		return nil, err
	}
	launches := map[string][]LaunchSite{}
	for _, fn := range module.Functions() {
		var configuration []llvm.Value
		for _, v := range fn.Instructions() {
			if v.Opcode() != llvm.Call && v.Opcode() != llvm.Invoke {
				continue
			}
			if name := v.CalleeName(); name == "__cudaPushCallConfiguration" {
				configuration = v.Args()
			} else if kernel := kernelOf(name, r.Kernels); kernel != "" {
				launches[kernel] = append(launches[kernel], readLaunch(configuration, v.Args()))
				configuration = nil
			}
		}
	}
	return launches, nil
})

func readLaunch(configuration, args []llvm.Value) LaunchSite {
	l := LaunchSite{SharedBytes: -1, Args: len(args), Constants: map[int]int64{}}
	for i, arg := range args {
		if value, ok := arg.Int(); ok {
			l.Constants[i] = value
		}
	}
	// On x86-64 each dim3 travels as x and y in one word, then z.
	if len(configuration) != 6 {
		return l
	}
	dims := func(words []llvm.Value) device.Dim3 {
		xy := knownHalves(words[0])
		z, _ := words[1].Int()
		return device.Dim3{uint32(xy), uint32(xy >> 32), uint32(z)}
	}
	l.Grid, l.Block = dims(configuration), dims(configuration[2:])
	if bytes, ok := configuration[4].Int(); ok {
		l.SharedBytes = bytes
	}
	return l
}

// knownHalves returns a word of two sizes, with zero in place of one that is not constant.
// InstCombine joins such a size, widened or shifted into its half, to the other by an or.
func knownHalves(word llvm.Value) int64 {
	if value, known := word.Int(); known {
		return value
	}
	if word.Opcode() != llvm.Or {
		return 0
	}
	value, _ := word.Operand(1).Int()
	switch word.Operand(0).Opcode() {
	case llvm.ZExt:
		return value &^ math.MaxUint32
	case llvm.Shl:
		return value & math.MaxUint32
	default:
		return 0
	}
}

// LaunchSites returns the launch sites in a file's host code, by kernel symbol.
func LaunchSites(ctx context.Context, session *toolchain.Session, hostBitcode []byte, symbols []string) (map[string][]LaunchSite, error) {
	launches, err := readLaunches.Call(ctx, session, launchRequest{hostBitcode, symbols}, 5*time.Minute)
	if worker.AsFailure(err) != nil {
		err = nil // a draft can do without
	}
	return launches, err
}

// distinct returns the values that the launches have of something, and whether every launch has one.
func distinct[T comparable](launches []LaunchSite, get func(LaunchSite) (T, bool)) (values []T, everywhere bool) {
	everywhere = len(launches) > 0
	for _, l := range launches {
		if value, known := get(l); !known {
			everywhere = false
		} else if !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values, everywhere
}
