package instrument

// Asynchronous copies, mbarriers and clusters become hooks. copy.c in the CPU runtime says how they work.

import (
	"slices"
	"strconv"

	"github.com/irsift/irsift/internal/kernel/ptx"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
)

// readForCopy builds the read of a cp.async. It returns the destination, the size, and the two halves of the data.
func (e *expander) readForCopy(o opcode, operands []ptx.Operand, sources []llvm.Value) []llvm.Value {
	size, _ := sources[2].Int()
	if size != 4 && size != 8 && size != 16 {
		e.obstruct("it uses %s with a size other than 4, 8 or 16", o)
		size = 4
	}
	halves := []string{"the lower half", "the upper half"}
	for _, half := range halves {
		e.declare(half)
		e.write(half, e.i64.Zero())
	}
	i128 := e.Int(128)
	add := func(data llvm.Value) {
		for i, half := range halves {
			part := e.b.Cast(llvm.Trunc, e.b.Binary(llvm.LShr, data, i128.Const(uint64(64*i))), e.i64)
			e.write(half, e.b.Binary(llvm.Or, e.read(half), part))
		}
	}
	source := e.fromBits(sources[1], e.Pointer())
	readAll := func() {
		data := e.b.Load(e.Int(8*int(size)), source)
		data.SetAlignment(int(size))
		add(e.b.Cast(llvm.ZExt, data, i128))
	}
	switch hasFourth := len(sources) == 5 || len(sources) == 4 && !o.has("L2::cache_hint"); {
	case !hasFourth:
		readAll()
	case slices.Contains(e.predicates, operands[3].Text) || operands[3].Text == "!": // to ignore the source
		e.when(e.b.Compare(llvm.Equal, e.predicate(sources[3]), e.Int(1).Zero()), readAll)
	default:
		count := e.keepLow(sources[3], 32)
		whole := e.i64.Const(uint64(size))
		e.when(e.b.Compare(llvm.UnsignedLess, e.i64.Const(uint64(size-1)), count), readAll)
		e.when(e.b.Compare(llvm.UnsignedLess, count, whole), func() {
			e.countDown(count, func(i llvm.Value) {
				data := e.b.Cast(llvm.ZExt, e.b.Load(e.Int(8), e.b.Element(e.Int(8), source, i)), i128)
				add(e.b.Binary(llvm.Shl, data, e.b.Cast(llvm.ZExt, e.b.Binary(llvm.Shl, i, e.i64.Const(3)), i128)))
			})
		})
	}
	return []llvm.Value{sources[0], e.i64.Const(uint64(size)), e.read(halves[0]), e.read(halves[1])}
}

// countDown builds a loop over the numbers below a count.
func (e *expander) countDown(count llvm.Value, build func(i llvm.Value)) {
	const counter = "the counter"
	e.declare(counter)
	e.write(counter, count)
	head, body, after := e.AddBlock(e.fn), e.AddBlock(e.fn), e.AddBlock(e.fn)
	e.goOnAt(head)
	e.b.Branch(e.b.Compare(llvm.Equal, e.read(counter), e.i64.Zero()), after, body)
	e.b.AtEnd(body)
	e.write(counter, e.b.Binary(llvm.Sub, e.read(counter), e.i64.Const(1)))
	build(e.read(counter))
	e.b.Jump(head)
	e.b.AtEnd(after)
}

// emitCopyAsync takes what readForCopy returns.
func (p *pass) emitCopyAsync(in instruction) {
	size, _ := in.sources[1].Int()
	i128 := p.Int(128)
	upper := p.b.Binary(llvm.Shl, p.b.Cast(llvm.ZExt, in.sources[3], i128), i128.Const(64))
	data := p.b.Binary(llvm.Or, p.b.Cast(llvm.ZExt, in.sources[2], i128), upper)
	to := p.fromWindow(in.sources[0])
	p.b.Store(p.b.Cast(llvm.Trunc, data, p.Int(8*int(size))), p.fromBits(to, p.Pointer())).SetAlignment(int(size))
	site := p.word(p.site(in.at, "cp.async"))
	p.hook("begin_copy", p.Void(), site, to, p.word(int(size)), p.word(int(device.GroupOfCopies)))
}

func (o opcode) copyGroup() device.CopyGroup {
	switch {
	case o.is("wgmma"):
		return device.GroupOfProducts
	case o.has("bulk"):
		return device.GroupOfBulkCopies
	default:
		return device.GroupOfCopies
	}
}

func (p *pass) emitCommit(o opcode) { p.hook("commit", p.Void(), p.word(int(o.copyGroup()))) }

func (p *pass) emitAwait(in instruction) {
	groupsLeft := p.i32.Zero()
	if in.has("wait_all") {
		p.emitCommit(in.opcode)
	} else {
		groupsLeft = p.low(in.sources[0])
	}
	p.hook("await", p.Void(), p.word(int(in.copyGroup())), groupsLeft)
	if in.is("wgmma") {
		p.hook("warpgroup_barrier", p.Void(), p.word(p.site(in.at, "wgmma.wait_group")))
	}
}

// A bulkCopy is the operands that both sorts have.
type bulkCopy struct {
	shared   llvm.Value   // an address in the window
	others   []llvm.Value // the other side, and then the size or the coordinates
	mbarrier llvm.Value   // zero for a copy from shared memory
	mask     llvm.Value   // of a multicast
}

// bulkOperands takes how many follow the address of the other side.
func (p *pass) bulkOperands(in instruction, numbers int) (c bulkCopy, ok bool) {
	sources := in.sources
	if in.has("L2::cache_hint") && len(sources) > 0 {
		sources = sources[:len(sources)-1]
	}
	c = bulkCopy{mbarrier: p.i64.Zero(), mask: p.i32.Zero()}
	if in.has("multicast::cluster") && len(sources) > 0 {
		c.mask = p.low(p.keepLow(sources[len(sources)-1], 16))
		sources = sources[:len(sources)-1]
		p.usesClusters = true
	}
	isLoad := !in.has("bulk_group")
	switch {
	case isLoad && len(sources) == numbers+3:
		c.shared = sources[0]
		c.others = sources[1 : numbers+2]
		c.mbarrier = p.fromClusterWindow(sources[numbers+2])
	case isLoad || len(sources) != numbers+2:
		return c, false
	case in.kind == ptx.CopyTensor:
		c.shared = sources[numbers+1]
		c.others = sources[:numbers+1]
	default:
		c.shared = sources[1]
		c.others = []llvm.Value{sources[0], sources[2]}
	}
	p.hasAsyncProxy = p.hasAsyncProxy || !isLoad
	p.granule = 1
	return c, true
}

func (p *pass) emitCopyBulk(in instruction) bool {
	c, ok := p.bulkOperands(in, 1)
	if !ok {
		return false
	}
	other := c.others[0]
	if !in.has("global") {
		other = p.fromWindow(other)
	}
	site := p.word(p.site(in.at, "bulk copy"))
	p.hook("copy_bulk", p.Void(), site, p.fromClusterWindow(c.shared), other, p.low(c.others[1]), c.mbarrier, c.mask)
	return true
}

func (p *pass) emitCopyTensor(in instruction) bool {
	rank := 1
	for !in.has(strconv.Itoa(rank) + "d") {
		rank++
	}
	c, ok := p.bulkOperands(in, rank)
	if !ok {
		return false
	}
	p.needHost(in.at, "it copies through a tensor map")
	args := []llvm.Value{
		p.word(p.site(in.at, "tensor copy")), p.fromClusterWindow(c.shared), p.low(c.shared), c.others[0],
		c.mbarrier, c.mask, p.word(rank),
	}
	for axis := range device.MaxTensorRank {
		coordinate := p.i32.Zero()
		if axis < rank {
			coordinate = p.low(c.others[1+axis])
		}
		args = append(args, coordinate)
	}
	p.hook("copy_tensor", p.Void(), args...)
	return true
}

var mbarrierOperations = map[string]device.MBarrierOperation{
	"init": device.MbarrierInit, "inval": device.MbarrierInvalidate,
	"arrive": device.MbarrierArrive, "arrive_drop": device.MbarrierArriveAndDrop,
	"expect_tx": device.MbarrierExpectBytes, "complete_tx": device.MbarrierCompleteBytes,
	"test_wait": device.MbarrierWaitForState, "try_wait": device.MbarrierWaitForState,
}

func (p *pass) emitMBarrier(in instruction) llvm.Value {
	if in.has("pending_count") {
		return p.keepLow(in.sources[0], 32)
	}
	pointer := p.pointerOf(in.opcode, in.sources[0])
	name := "mbarrier." + in.opcode[1]
	if in.is("cp") {
		name = "cp.async.mbarrier.arrive"
	}
	site := p.word(p.site(in.at, name))
	p.granule = min(p.granule, 8)
	call := func(operation device.MBarrierOperation, operand llvm.Value) llvm.Value {
		return p.hook("mbarrier", p.i64, site, p.word(int(operation)), pointer, operand)
	}
	one := p.i64.Const(1)
	operation := mbarrierOperations[in.opcode[1]]
	switch {
	case in.is("cp") && in.has("noinc"):
		call(device.MbarrierAdoptCopies, one)
		return call(device.MbarrierArrive, one)
	case in.is("cp"): // whose arrival only makes up for the one that it adds
		return call(device.MbarrierAdoptCopies, one)
	case len(in.sources) == 1:
		return call(operation, one)
	case in.has("parity"):
		return call(device.MbarrierWaitForParity, in.sources[1])
	case in.has("expect_tx") && operation != device.MbarrierExpectBytes:
		call(device.MbarrierExpectBytes, in.sources[1])
		return call(operation, one)
	default:
		return call(operation, in.sources[1])
	}
}

func (p *pass) emitCluster(in instruction) []llvm.Value {
	p.usesClusters = true
	switch {
	case in.is("mapa"):
		return []llvm.Value{p.hook("map_to_rank", p.i64, in.sources[0], p.low(in.sources[1]))}
	case in.is("getctarank"):
		return []llvm.Value{p.bits(p.hook("rank_of", p.i32, in.sources[0]))}
	case in.has("arrive"):
		p.hook("cluster_arrive", p.Void())
	default:
		p.hook("cluster_wait", p.Void(), p.word(p.site(in.at, "barrier of the cluster")))
	}
	return nil
}
