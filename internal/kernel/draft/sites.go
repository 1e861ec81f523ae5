package draft

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// This file finds the launch sites in host code. Clang compiles each to a call of __cudaPushCallConfiguration
// and then of the kernel's stub; after inlining and constant propagation, their arguments can be read.

// A LaunchSite is what the compiler can tell of one <<<...>>> in host code.
type LaunchSite struct {
	Grid        [3]Expression
	Block       [3]Expression // only constants
	SharedBytes Expression
	Args        []Expression // those that are constant, or follow from the others and the block
}

const stubMarker = "__device_stub__"

// kernelOf returns which of the kernels a host function launches, or "". A stub's
// symbol is its kernel's with a marker before the name, and so a longer length.
func kernelOf(stub string, kernels []string) string {
	before, after, isStub := strings.Cut(stub, stubMarker)
	if !isStub {
		return ""
	}
	candidates := []string{after} // extern "C"
	for digits := 2; digits <= min(4, len(before)); digits++ {
		split := len(before) - digits
		if length, err := strconv.Atoi(before[split:]); err == nil {
			candidates = append(candidates, before[:split]+strconv.Itoa(length-len(stubMarker))+after)
		}
	}
	for _, symbol := range candidates {
		if slices.Contains(kernels, symbol) {
			return symbol
		}
	}
	return ""
}

type sitesRequest struct {
	HostBitcode []byte
	Kernels     []string
}

// propagateConstants brings constants to the launch sites, through wrappers and globals.
const propagateConstants = "globalopt,function(sroa),ipsccp," +
	"cgscc(inline,function(sroa,simplifycfg,early-cse<memssa>,instcombine<no-verify-fixpoint>)),ipsccp,globaldce"

// unpackConfiguration has the optimiser take each dim3 apart. On x86-64 one travels as x and y in one word, then z.
const unpackConfiguration = `
declare void @irsift.configure(i32, i32, i32, i32, i32, i32, i64) memory(inaccessiblemem: write) nounwind

define linkonce_odr i32 @__cudaPushCallConfiguration(
    i64 %grid, i32 %gz, i64 %block, i32 %bz, i64 %bytes, ptr %stream) alwaysinline {
  %gx = trunc i64 %grid to i32
  %grid.high = lshr i64 %grid, 32
  %gy = trunc i64 %grid.high to i32
  %bx = trunc i64 %block to i32
  %block.high = lshr i64 %block, 32
  %by = trunc i64 %block.high to i32
  call void @irsift.configure(i32 %gx, i32 %gy, i32 %gz, i32 %bx, i32 %by, i32 %bz, i64 %bytes)
  ret i32 0
}`

var findSites = toolchain.Define("kernel.launches", func(r sitesRequest) (map[string][]LaunchSite, error) {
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
	unpack, err := context.Parse("unpack", []byte(unpackConfiguration))
	if err != nil {
		return nil, err
	}
	if err := module.Link(unpack); err != nil {
		return nil, err
	}
	if err := module.RunPasses(propagateConstants, 0); err != nil {
		return nil, err
	}
	sites := map[string][]LaunchSite{}
	for _, fn := range module.Functions() {
		var configuration []llvm.Value
		for _, v := range fn.Instructions() {
			if v.Opcode() != llvm.Call && v.Opcode() != llvm.Invoke {
				continue
			}
			if name := v.CalleeName(); name == "irsift.configure" {
				configuration = v.Args()
			} else if kernel := kernelOf(name, r.Kernels); kernel != "" {
				sites[kernel] = append(sites[kernel], readSite(configuration, v.Args()))
				configuration = nil
			}
		}
	}
	return sites, nil
})

// readSite takes the arguments of irsift.configure, if a call of it was found, and those of the stub.
func readSite(configuration, args []llvm.Value) (site LaunchSite) {
	names := scope{}
	if configuration != nil {
		for axis, size := range configuration[3:6] {
			site.Block[axis] = scope{}.express(size, 0)
			names.add(size, Expression(blockAxes[axis]))
		}
	}
	for i, arg := range args {
		names.add(arg, argument(i))
	}
	for i, arg := range args {
		value := names.express(arg, 0)
		if value == argument(i) {
			value = names.compute(withoutCasts(arg), 0)
		}
		site.Args = append(site.Args, value)
	}
	if configuration != nil {
		for axis, size := range configuration[:3] {
			site.Grid[axis] = names.express(size, 0)
		}
		site.SharedBytes = names.express(configuration[6], 0)
	}
	return site
}

// LaunchSites returns the launch sites in a file's host code, by kernel symbol.
func LaunchSites(
	ctx context.Context, session *toolchain.Session, hostBitcode []byte, symbols []string,
) (map[string][]LaunchSite, error) {
	request := sitesRequest{HostBitcode: hostBitcode, Kernels: symbols}
	key := append([]string{"kernel.launches", cache.Hash(hostBitcode)}, symbols...)
	sites, err := toolchain.Memo(session.Host, key, func() (map[string][]LaunchSite, error) {
		return findSites.Call(ctx, session, request, 5*time.Minute)
	})
	if worker.AsFailure(err) != nil {
		err = nil // a draft can do without
	}
	return sites, err
}
