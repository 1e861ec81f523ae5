package measure

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"time"

	"golang.org/x/sys/unix"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/passes/research/feature"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A State is a program after some passes. Equal bitcode means equal states.
type State struct {
	Counts  Counts
	Bitcode []byte
	Profile *feature.Profile
	Text    []byte
	CPU     time.Duration   // that it took to make and measure
	Failure *worker.Failure // if set, LLVM did this instead, and the rest is empty
}

// Features returns those of the profile, if there is one.
func (s State) Features() []float64 {
	if s.Profile == nil {
		return nil
	}
	return s.Profile.Values
}

// Want says which parts of a state are needed, beside its counts.
type Want struct {
	Bitcode bool `json:"bitcode,omitempty"`
	Profile bool `json:"profile,omitempty"`
	Text    bool `json:"text,omitempty"`
	// Uncounted leaves out the counts too.
	Uncounted bool `json:"uncounted,omitempty"`
	// Nameless drops the names of local values, which can be all that tells two states apart.
	Nameless bool `json:"nameless,omitempty"`
}

type loadRequest struct {
	Name string
	IR   []byte
}

var load = toolchain.Define("passes.load", func(r loadRequest) (State, error) {
	context := llvm.NewContext()
	defer context.Dispose()
	module, err := context.Parse(r.Name, r.IR)
	if err != nil {
		return State{}, errs.Inputf("%s is not LLVM IR that this version reads:\n%w", r.Name, err)
	}
	if err := module.Verify(); err != nil {
		return State{}, errs.Inputf("%s is not valid LLVM IR:\n%w", r.Name, err)
	}
	if _, err := machineFor(module); err != nil {
		return State{}, errs.Inputf("%s: %w", r.Name, err)
	}
	return State{Counts: count(module), Bitcode: module.Bitcode()}, nil
})

// machines are kept for the worker's life, since setting one up takes as long as most passes.
var machines = map[llvm.MachineSpec]llvm.TargetMachine{}

func keptMachine(spec llvm.MachineSpec) (machine llvm.TargetMachine, err error) {
	machine = machines[spec]
	if machine == 0 {
		machine, err = spec.New()
		machines[spec] = machine
	}
	return machine, err
}

// machineFor returns the machine that opt would use, since cost models change
// what passes do. Like opt, it has none for a module without a triple.
func machineFor(module llvm.Module) (llvm.TargetMachine, error) {
	if module.Triple() == "" {
		return 0, nil
	}
	return keptMachine(llvm.MachineSpec{Triple: module.Triple(), Fixed: true})
}

// Load checks IR, as text or bitcode, and returns it as a state.
func Load(ctx context.Context, session *toolchain.Session, name string, ir []byte) (State, error) {
	state, err := load.Call(ctx, session, loadRequest{name, ir}, TimeLimit(ir))
	if worker.AsFailure(err) != nil {
		err = errs.Inputf("%s cannot be read: LLVM %s", name, err.Error())
	}
	return state, err
}

// A Request is for what each of some pipelines makes of its own copy of a program.
type Request struct {
	Bitcode   []byte
	Pipelines []string // the empty one leaves the program as it is
	Want      Want
	Limit     time.Duration // of one pipeline; zero for TimeLimit
}

var apply = toolchain.Define("passes.apply", func(r Request) (states []State, err error) {
	states = make([]State, len(r.Pipelines))
	for i := 0; i < len(states) && err == nil; i++ {
		start := ThreadTime()
		err = withModule(r.Bitcode, r.Pipelines[i], r.Want.Nameless, func(module llvm.Module) error {
			states[i] = r.Want.of(module)
			return nil
		})
		states[i].CPU = ThreadTime() - start
	}
	return states, err
})

// withModule parses the bitcode and runs the pipeline on it. A clone would be quicker, but
// has its use lists in another order, which changes what some passes do.
func withModule(bitcode []byte, pipeline string, nameless bool, use func(llvm.Module) error) error {
	context := llvm.NewContext()
	defer context.Dispose()
	if nameless {
		context.DiscardNames()
	}
	module, err := context.Parse("state", bitcode)
	if err != nil {
		return err
	}
	machine, err := machineFor(module)
	if err != nil {
		return err
	}
	if pipeline != "" {
		if err := module.RunPasses(pipeline, machine); err != nil {
			return errs.Inputf("LLVM %s refuses %s: %w", llvm.Version(), pipeline, err)
		}
	}
	return use(module)
}

func (w Want) of(module llvm.Module) State {
	var state State
	if !w.Uncounted {
		state.Counts = count(module)
	}
	if w.Bitcode {
		state.Bitcode = module.Bitcode()
	}
	if w.Profile {
		state.Profile = new(feature.Of(module))
	}
	if w.Text {
		state.Text = []byte(module.String())
	}
	return state
}

// ThreadTime returns the CPU time of the calling thread, to which the goroutine must be locked.
func ThreadTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now) // every Linux has this clock
	return time.Duration(now.Nano())
}

// TimeLimit is about a hundred times what all the default passes need.
func TimeLimit(ir []byte) time.Duration {
	return time.Minute + time.Duration(len(ir))*200*time.Microsecond
}

// Apply returns a state for each pipeline. One that crashes or hangs LLVM costs only its own.
func Apply(ctx context.Context, session *toolchain.Session, r Request) ([]State, error) {
	states, err := apply.Call(ctx, session, r, cmp.Or(r.Limit, TimeLimit(r.Bitcode)))
	failure := worker.AsFailure(err)
	if failure == nil {
		return states, err
	}
	if len(r.Pipelines) == 1 {
		return []State{{Failure: failure}}, nil
	}
	for _, pipeline := range r.Pipelines {
		state, err := Apply(ctx, session, Request{r.Bitcode, []string{pipeline}, r.Want, r.Limit})
		if err != nil {
			return nil, err
		}
		states = append(states, state...)
	}
	return states, nil
}

// ApplyOne is Apply for one pipeline.
func ApplyOne(ctx context.Context, session *toolchain.Session, bitcode []byte, pipeline string, want Want) (State, error) {
	states, err := Apply(ctx, session, Request{Bitcode: bitcode, Pipelines: []string{pipeline}, Want: want})
	if err != nil {
		return State{}, err
	}
	return states[0], nil
}

// Check has LLVM run the pipelines, options and all, on a trivial program. It may refuse one by a fatal error,
// as LLVM 23 does default<Oz>, and any does licm outside loop-mssa. That is bad input, and must not become a finding.
func Check(ctx context.Context, session *toolchain.Session, pipelines []string) error {
	module, err := trivialModule.Call(ctx, session, struct{}{}, time.Minute)
	if err != nil {
		return err
	}
	states, err := Apply(ctx, session, Request{Bitcode: module, Pipelines: pipelines})
	for i, state := range states {
		if state.Failure == nil {
			continue
		}
		if why := fatalError.FindStringSubmatch(state.Failure.Stderr); why != nil {
			return errs.Inputf("LLVM %s refuses %s: %s", session.Version, pipelines[i], why[1])
		}
	}
	return err
}

var fatalError = regexp.MustCompile(`(?:LLVM ERROR|error): (.*)`)

// trivialModule has a triple, since some passes exist only for a machine, and a loop, so that loop passes run.
var trivialModule = toolchain.Define("passes.trivial", func(struct{}) ([]byte, error) {
	return fmt.Appendf(nil, `target triple = %q
declare i1 @again()
define void @f() {
  br label %%loop
loop:
  %%more = call i1 @again()
  br i1 %%more, label %%loop, label %%end
end:
  ret void
}
`, llvm.HostTriple()), nil
})
