package instrument

// Special registers, such as %tid.x. The runtime supplies a few, and the rest are computed from those.

import (
	"math"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
)

var specialRegisters = map[string]device.SpecialRegister{
	"tid.x": device.RegTidX, "tid.y": device.RegTidY, "tid.z": device.RegTidZ,
	"ctaid.x": device.RegCtaidX, "ctaid.y": device.RegCtaidY, "ctaid.z": device.RegCtaidZ,
	"ntid.x": device.RegNtidX, "ntid.y": device.RegNtidY, "ntid.z": device.RegNtidZ,
	"nctaid.x": device.RegNctaidX, "nctaid.y": device.RegNctaidY, "nctaid.z": device.RegNctaidZ,
	"dynamic_smem_size": device.RegDynamicSmemSize,
}

// readSpecial returns the register of that name, as an i64.
func (p *pass) readSpecial(at llvm.Value, name string) llvm.Value {
	if register, ok := specialRegisters[name]; ok {
		p.noteDimension(at, register)
		return p.readFromRuntime(register)
	}
	const warpBits = 5
	allLanes := p.i64.Const(math.MaxUint32)
	switch strings.ReplaceAll(name, ".", "_") {
	case "laneid":
		return p.lane()
	case "warpid":
		return p.b.Binary(llvm.LShr, p.readFromRuntime(device.RegThread), p.i64.Const(warpBits))
	case "warpsize":
		return p.i64.Const(device.WarpSize)
	case "smid":
		return p.i64.Const(0)
	case "nsmid":
		return p.i64.Const(1)
	case "clock", "clock64", "globaltimer":
		return p.hook("clock", p.i64)
	case "lanemask_lt":
		return p.lanesBelow(0)
	case "lanemask_le":
		return p.lanesBelow(1)
	case "lanemask_eq":
		return p.b.Binary(llvm.Xor, p.lanesBelow(0), p.lanesBelow(1))
	case "lanemask_ge":
		return p.b.Binary(llvm.Xor, p.lanesBelow(0), allLanes)
	case "lanemask_gt":
		return p.b.Binary(llvm.Xor, p.lanesBelow(1), allLanes)
	}
	if strings.HasPrefix(name, "envreg") {
		return p.readEnvironment(at, name)
	}
	if strings.Contains(name, "cluster") {
		return p.readOfCluster(at, strings.ReplaceAll(name, ".", "_"))
	}
	p.unsupported(at, "it reads the special register %%%s", name)
	return 0
}

// gridWorkspace has the counter by which cooperative groups synchronise a grid.
const gridWorkspace = "the barrier of the grid"

// readEnvironment gives the halves of the workspace's address, which is the call's argument.
func (p *pass) readEnvironment(call llvm.Value, name string) llvm.Value {
	switch {
	case !isReallyUsed(call): // this_grid() reads them, but only its sync() uses them
		return p.i64.Zero()
	case p.purpose == ForGPU:
		p.unsupported(call, "it synchronises the grid, which runs only on the CPU")
	case name == "envreg1":
		return p.high(call.Operand(0))
	case name != "envreg2":
		p.unsupported(call, "it reads the special register %%%s", name)
	}
	return p.keepLow(call.Operand(0), 32)
}

func (p *pass) readOfCluster(at llvm.Value, name string) llvm.Value {
	if p.purpose == ForGPU {
		p.unsupported(at, "it uses clusters, which run only on the CPU")
	}
	p.usesClusters = true
	read := func(register device.ClusterRegister) llvm.Value {
		return p.bits(p.hook("cluster_special", p.i32, p.word(int(register))))
	}
	for axis, suffix := range []string{"_x", "_y", "_z"} {
		shape := device.ClusterShapeX + device.ClusterRegister(axis)
		inClusters := func(x device.SpecialRegister) llvm.Value {
			return p.b.Binary(llvm.UDiv, p.readFromRuntime(x+device.SpecialRegister(axis)), read(shape))
		}
		switch name {
		case "cluster_ctaid" + suffix:
			return read(device.ClusterPlaceX + device.ClusterRegister(axis))
		case "cluster_nctaid" + suffix:
			return read(shape)
		case "clusterid" + suffix:
			return inClusters(device.RegCtaidX)
		case "nclusterid" + suffix:
			return inClusters(device.RegNctaidX)
		}
	}
	switch name {
	case "cluster_ctarank":
		return read(device.ClusterRank)
	case "cluster_nctarank":
		return read(device.ClusterBlocks)
	case "is_explicit_cluster":
		return p.bits(p.b.Compare(llvm.NotEqual, read(device.ClusterBlocks), p.i64.Const(1)))
	}
	p.unsupported(at, "it reads the special register %%%s", name)
	return 0
}

func (p *pass) readFromRuntime(register device.SpecialRegister) llvm.Value {
	return p.bits(p.hook("special", p.i32, p.word(int(register))))
}

func (p *pass) lane() llvm.Value {
	return p.b.Binary(llvm.And, p.readFromRuntime(device.RegThread), p.i64.Const(device.WarpSize-1))
}

// lanesBelow returns the mask of the lanes whose number is less than this one's plus extra.
func (p *pass) lanesBelow(extra int) llvm.Value {
	bound := p.b.Binary(llvm.Shl, p.i64.Const(1<<extra), p.lane())
	return p.b.Binary(llvm.Sub, bound, p.i64.Const(1))
}

// noteDimension records how many dimensions of threadIdx and of blockIdx the kernel reads.
func (p *pass) noteDimension(at llvm.Value, register device.SpecialRegister) {
	var dimensions *int
	var axis int
	switch register {
	case device.RegTidX, device.RegTidY, device.RegTidZ:
		dimensions = &p.kernel.Dimensions[0]
		axis = int(register - device.RegTidX)
	case device.RegCtaidX, device.RegCtaidY, device.RegCtaidZ:
		dimensions = &p.kernel.Dimensions[1]
		axis = int(register - device.RegCtaidX)
	default:
		return
	}
	// Libraries read y and z whatever the launch configuration.
	if axis == 0 || p.isCalledByUser(at) {
		*dimensions = max(*dimensions, axis+1)
	}
}

// repacking has the instructions that put a pointer together, and move it between the fields of structs.
var repacking = []llvm.Opcode{
	llvm.ZExt, llvm.Trunc, llvm.Shl, llvm.LShr, llvm.And, llvm.Or,
	llvm.IntToPtr, llvm.PtrToInt, llvm.InsertValue, llvm.ExtractValue,
}

// isReallyUsed reports whether anything but repacking is done with a value.
func isReallyUsed(v llvm.Value) bool {
	return slices.ContainsFunc(v.Users(), func(user llvm.Value) bool {
		return !slices.Contains(repacking, user.Opcode()) || isReallyUsed(user)
	})
}
