package semantics

import (
	"fmt"
	"slices"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

type (
	register    int
	instruction func(*thread)
	label       struct{ pc int }
)

const noRegister register = -1

type function struct {
	code       []instruction
	lines      []int
	params     []register
	initial    []value // of each register
	loops      int
	id         int
	definition *mlir.Op // or nil
	// liveAt has the registers that matter after a call, by the pc that it returns to.
	liveAt map[int]*liveSet
}

type frame struct {
	*function
	pc      int
	values  []value
	visits  []visit    // the last one to each loop's head
	results []register // of the caller
	stack   *stackSlot // the caller's
}

func (f *function) newFrame(args []value) frame {
	entered := frame{function: f, values: slices.Clone(f.initial), visits: make([]visit, f.loops)}
	for i, param := range f.params[:min(len(args), len(f.params))] {
		entered.values[param] = args[i]
	}
	return entered
}

func (f frame) clone() frame {
	f.values = slices.Clone(f.values)
	f.visits = slices.Clone(f.visits)
	return f
}

// A member is a thread's place in its team.
type member struct {
	team, number, size int
	nested             bool // inside some parallel region
	constructs         int  // that have needed scratch memory for the team
}

// A thread implements checker.Thread.
type thread struct {
	module *Module
	memory *checker.Memory
	stack  *stackSlot
	frames []frame
	// A clone has the registers of so many outer frames too, which must be copied before they change.
	sharedFrames int
	copied       frame // the one that it got when it was cloned, for its storage
	member
	taskContext
	constructState
	id              int
	created         int // it numbers the objects and the teams that it makes
	chosenTeam      int // the default size, once one is chosen
	environmentTeam int // the same, but neither omp_set_num_threads nor the end of a region changes it
	runtime         runtimeState
	staticShares    []staticShare // shared, so never changed
	freed           []*object     // by itself or its parents; shared, so never changed

	action         checker.Action
	acting         bool         // whether the step has reached its action
	answer         register     // where the action's result goes
	failed         *stop        // what stopped the last evaluate
	control        checker.Deps // of all its branches so far
	work           int          // the operations of this step
	doubt, sampled string       // for its next action; see checker.Action

	// These tell whether a loop spins; see visit.
	locks   int    // how many it holds
	writes  uint64 // the sum of a hash of each write
	effects int    // counts what other threads could notice if it were done again
	actions int
}

// A stop ends a thread's step, by a panic that Step recovers.
type stop struct {
	kind   checker.Kind
	reason string
}

func undefined(format string, args ...any) {
	panic(stop{kind: checker.Undefined, reason: fmt.Sprintf(format, args...)})
}

func unsupported(format string, args ...any) {
	panic(stop{kind: checker.Unsupported, reason: fmt.Sprintf(format, args...)})
}

// catch returns what stopped the work, if anything did.
func catch(work func()) (stopped *stop) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case stop:
			stopped = &cause
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}

// Limits of one thread.
const (
	maxComputation = 100_000 // instructions before it pauses
	maxCalls       = 2000
)

func (t *thread) Step(result checker.Value) checker.Action {
	if t.acting && t.answer != noRegister {
		t.set(t.answer, value{Value: result})
	}
	if stopped := catch(t.run); stopped != nil {
		t.act(checker.Action{Kind: stopped.kind, Reason: stopped.reason}, noRegister)
	}
	t.action.Operations = t.work
	t.work = 0
	return t.action
}

func (t *thread) run() {
	t.acting = false
	for !t.acting {
		f := t.frame()
		f.pc++
		f.code[f.pc-1](t)
		t.work++
		if t.work > maxComputation && !t.acting {
			t.act(checker.Action{Kind: checker.Pause}, noRegister)
		}
	}
}

func (t *thread) Attach(memory *checker.Memory) { t.memory = memory }

func (t *thread) Clone() checker.Thread { return t.CloneOver(&thread{}) }

func (t *thread) CloneOver(spare checker.Thread) checker.Thread {
	clone, _ := spare.(*thread)
	frames := clone.frames[:0]
	frames = append(frames, t.frames...)
	own := clone.copied
	last := len(t.frames) - 1
	t.sharedFrames = last
	*clone = *t
	clone.frames = frames
	top := clone.frame()
	top.values = append(own.values[:0], top.values...)
	top.visits = append(own.visits[:0], top.visits...)
	clone.copied = *top
	clone.work = len(top.values) // which copying costs
	return clone
}

func (t *thread) frame() *frame           { return &t.frames[len(t.frames)-1] }
func (t *thread) get(r register) value    { return t.frame().values[r] }
func (t *thread) set(r register, v value) { t.frame().values[r] = v }
func (t *thread) jump(to *label)          { t.frame().pc = to.pc }

func (t *thread) line() int { return t.frame().lines[max(0, t.frame().pc-1)] }

func (t *thread) all(registers []register) []value {
	values := make([]value, len(registers))
	for i, r := range registers {
		values[i] = t.get(r)
	}
	return values
}

func (t *thread) setAll(registers []register, values []value) {
	for i, r := range registers {
		t.set(r, values[i])
	}
}

// branchOn returns the bits of a value that control flow depends on, which must not be poison.
func (t *thread) branchOn(r register) uint64 {
	return t.decideBy(t.frame().values[r].Value)
}

// decideBy is branchOn for a value that is in no register.
func (t *thread) decideBy(v checker.Value) uint64 {
	t.control = t.control.With(v.Deps)
	if v.Poison {
		undefined("a branch depends on a value that is uninitialised, freed or poison")
	}
	return v.Bits
}

// act ends the step with the action, whose result will go to the register.
func (t *thread) act(a checker.Action, answer register) {
	a.Control = t.control
	a.Doubt = t.doubt
	a.Sampled = t.sampled
	t.actions++
	for _, started := range a.Team {
		if child, ok := started.(*thread); ok {
			child.inherit(t, a.Kind == checker.Start)
		}
	}
	if a.Site == nil {
		a.Site = t.module.site(t.line(), nil)
	}
	t.action = a
	t.acting = true
	t.answer = answer
}

// evaluate runs code that touches no memory in the middle of an action. The code ends by setting acting.
func (t *thread) evaluate(code *label) {
	pc := t.frame().pc
	t.jump(code)
	t.work = 0 // so that it does not pause
	t.failed = catch(t.run)
	t.frame().pc = pc
	t.acting = true
}

func (t *thread) call(f *function, args []value, results []register) {
	if len(t.frames) == maxCalls {
		unsupported("calls nest more than %d deep", maxCalls)
	}
	entered := f.newFrame(args)
	entered.results = results
	entered.stack = t.stack
	t.work += len(entered.values) / 4
	t.frames = append(t.frames, entered)
}
