package semantics

import "strings"

// This file models how libomp divides a taskloop into tasks.

func init() {
	defineRoutine("__kmpc_taskloop", 11, (*compiler).splitTaskloop)
	defineRoutine("__kmpc_taskloop_5", 12, (*compiler).splitTaskloop)
}

// A taskloopPlan is how many tasks there are, and which iterations each has.
type taskloopPlan struct {
	loopRange
	tasks uint64
	grain uint64 // if it is strict, or else zero
}

func (p taskloopPlan) part(task uint64) staticPart {
	if p.grain == 0 {
		return staticPartOf(p.count, 0, int(task), int(p.tasks))
	}
	first := task * p.grain
	return staticPart{first: first, length: min(p.grain, p.count-first), ends: task == p.tasks-1}
}

func (t *thread) planTaskloop(call libraryCall) taskloopPlan {
	const (
		byGrainSize    = 1
		byNumber       = 2
		tasksPerThread = 10
	)
	r := call.args
	lower := t.field(t.get(r[4]), 0, word.size)
	upper := t.field(t.get(r[5]), 0, word.size)
	p := taskloopPlan{loopRange: loopRange{first: lower, step: t.branchOn(r[6])}}
	// libomp does not test for an empty loop, whose tasks do that themselves.
	switch step := int64(p.step); {
	case step == 0:
		undefined("libomp is given a loop whose step is zero")
	case step < 0:
		p.count = (lower-upper)/-p.step + 1
	default:
		p.count = (upper-lower)/p.step + 1
	}
	given := t.branchOn(r[9])
	isStrict := strings.HasSuffix(call.name, "_5") && t.branchOn(r[10]) != 0
	switch schedule := t.branchOn(r[8]); {
	case p.count == 0:
	case schedule != byGrainSize && schedule != byNumber:
		p.tasks = min(p.count, uint64(t.size*tasksPerThread))
	case int64(given) <= 0:
		undefined("a taskloop's grain size or number of tasks is not positive")
	case schedule == byNumber:
		p.tasks = min(p.count, given)
	case isStrict:
		p.tasks = (p.count-1)/given + 1
		p.grain = given
	default:
		p.tasks = max(1, p.count/given)
	}
	return p
}

// copyTask returns a new descriptor with the contents of another.
func (t *thread) copyTask(pattern value) value {
	size := t.objectAt(pattern).size
	descriptor := t.allocate(size, 0).plus(headerSize)
	t.copyBytes(header(descriptor), header(pattern), size)
	if shareds := t.field(pattern, taskShareds, word.size); shareds != 0 {
		t.write(descriptor.plus(taskShareds), word.size, descriptor.plus(shareds-pattern.Bits))
	}
	return descriptor
}

// splitTaskloop compiles __kmpc_taskloop, which takes a task as a pattern, and the addresses of the bounds within that.
func (c *compiler) splitTaskloop(call libraryCall) {
	pattern := call.args[2]
	duplicate := call.args[len(call.args)-1]
	hasGroup := func(t *thread) bool { return t.branchOn(call.args[7]) == 0 }
	c.when(hasGroup, func() { c.emit((*thread).startGroup) })
	count := c.compute(func(t *thread) value { return number(t.planTaskloop(call).tasks) })
	c.countTo(c.constant(number(0)), count, func(i register) {
		descriptor := c.compute(func(t *thread) value { return t.copyTask(t.get(pattern)) })
		c.callBack(func(t *thread) (value, []value) {
			p := t.planTaskloop(call)
			part := p.part(t.get(i).Bits)
			inCopy := func(bound register) value {
				return t.get(descriptor).plus(t.get(bound).Bits - t.get(pattern).Bits)
			}
			t.write(inCopy(call.args[4]), word.size, p.at(part.first))
			t.write(inCopy(call.args[5]), word.size, p.at(part.first+part.length-1))
			return t.get(duplicate), []value{t.get(descriptor), t.get(pattern), boolean(part.ends)}
		})
		c.submit(descriptor, func(t *thread) bool { return mayDefer(t) && t.branchOn(call.args[3]) != 0 }, nil)
	})
	c.destroyTask(pattern)
	c.when(hasGroup, c.endGroup)
}
