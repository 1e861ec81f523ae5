package draft

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/irsift/irsift/internal/kernel/device"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A Launch is what the compiler can tell of one <<<...>>> in host code.
type Launch struct {
	Grid, Block device.Dim3 // zero if not constant
	SharedBytes int64       // negative if not constant
	Args        int
	Constants   map[int]int64 // by position
}

var stubName = regexp.MustCompile(`(\d*)__device_stub__`)

// kernelOf returns the symbol of the kernel that a host function launches, or "".
func kernelOf(stub string) string {
	match := stubName.FindStringSubmatchIndex(stub)
	if match == nil {
		return ""
	}
	// The digits of a mangled name's length may follow those that end a namespace.
	const marker = len("__device_stub__")
	digits := stub[match[2]:match[3]]
	for len(digits) > 2 {
		match[2], digits = match[2]+1, digits[1:]
	}
	length, err := strconv.Atoi(digits)
	if err != nil {
		return stub[match[1]:] // extern "C"
	}
	return stub[:match[2]] + strconv.Itoa(length-marker) + stub[match[1]:]
}

var readLaunches = toolchain.Define("kernel.launches", func(hostBitcode []byte) (map[string][]Launch, error) {
	context := llvm.NewContext()
	defer context.Dispose()
	module, err := context.Parse("host", hostBitcode)
	if err != nil {
		return nil, err
	}
	// In a whole program, wrappers vanish once inlined, and only their real arguments remain.
	whole := module.Function("main") != 0
	for _, fn := range module.Functions() {
		if kernelOf(fn.Name()) != "" {
			fn.RemoveAttributes(llvm.OnFunction, "alwaysinline")
			context.AddAttribute(fn, "noinline")
			fn.SetLinkage(llvm.ExternalLinkage)
		} else if whole && !fn.IsDeclaration() && fn.Name() != "main" {
			fn.Internalize()
		}
	}
	if err := module.RunPasses("globalopt,function(sroa),ipsccp,cgscc(inline,function(sroa,early-cse,instcombine<no-verify-fixpoint>)),ipsccp,globaldce", 0); err != nil {
		return nil, err
	}
	launches := map[string][]Launch{}
	for _, fn := range module.Functions() {
		var configuration []llvm.Value
		for _, v := range fn.Instructions() {
			if v.Opcode() != llvm.Call && v.Opcode() != llvm.Invoke {
				continue
			}
			if name := v.CalleeName(); name == "__cudaPushCallConfiguration" {
				configuration = v.Args()
			} else if kernel := kernelOf(name); kernel != "" {
				launches[kernel], configuration = append(launches[kernel], readLaunch(configuration, v.Args())), nil
			}
		}
	}
	return launches, nil
})

func readLaunch(configuration, args []llvm.Value) Launch {
	l := Launch{SharedBytes: -1, Args: len(args), Constants: map[int]int64{}}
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
		xy, known := words[0].Int()
		if z, alsoKnown := words[1].Int(); known && alsoKnown {
			return device.Dim3{uint32(xy), uint32(xy >> 32), uint32(z)}
		}
		return device.Dim3{}
	}
	l.Grid, l.Block = dims(configuration), dims(configuration[2:])
	if bytes, ok := configuration[4].Int(); ok {
		l.SharedBytes = bytes
	}
	return l
}

// Launches returns the launch sites in a file's host code, by kernel symbol.
func Launches(ctx context.Context, session *toolchain.Session, hostBitcode []byte) (map[string][]Launch, error) {
	launches, err := readLaunches.Call(ctx, session, hostBitcode, 5*time.Minute)
	if worker.AsFailure(err) != nil {
		return nil, nil // a draft can do without
	}
	return launches, err
}

// distinct returns the values that the launches have of something, and whether every launch has one.
func distinct[T comparable](launches []Launch, get func(Launch) (T, bool)) (values []T, everywhere bool) {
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
