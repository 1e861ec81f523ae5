package launcher

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/hosted"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/kernel/testcase"
	"github.com/irsift/irsift/internal/lazy"
)

// A Failure is something that has gone wrong in a call: an event, or else a wrong output.
type Failure struct {
	hosted.Event
	// Key is the same for the failures that make one finding.
	Key    string
	buffer *manifest.Buffer // the argument that it is in, if any
	output *wrongOutput
}

// IsHarmless reports whether it would be a warning whatever the arguments.
func (f Failure) IsHarmless() bool { return f.output == nil && f.IsWarning() }

func (f Failure) isFault(kind device.FaultKind) bool {
	return f.output == nil && f.Kind == host.KernelFault && f.Fault.Kind == kind
}

func (f Failure) isTooLong() bool { return f.isFault(device.Hang) || f.isFault(device.TooMuchWork) }

func (f Failure) isEmptyLaunch() bool {
	return f.Kind == host.IgnoredLaunchError && strings.HasSuffix(f.Text, "is empty")
}

// isOverrun reports whether it is an access past the end of its allocation.
func (f Failure) isOverrun() bool {
	if f.Allocation == nil || f.Allocation.Freed != nil || f.Offset < 0 {
		return false
	}
	return f.isFault(device.OutOfBounds) || f.Kind == host.CopyOverrun
}

// mayBeMisfit reports whether it is in a tensor, and may come from that one's shape, layout or type.
func (f Failure) mayBeMisfit() bool {
	return isTensor(f.buffer) && (f.isOverrun() || f.isFault(device.Misaligned) || f.isFault(device.DataRace))
}

// A verdict is an outcome, and what it means.
type verdict struct {
	host.Outcome
	failures []Failure
	// undecided says why the call shows nothing, if it does not.
	undecided string
	// misplaced is a buffer that the host has used, and that only a guess has put on the device.
	misplaced *manifest.Buffer
	// overrun is one that was too short, though nothing states its length.
	overrun *manifest.Buffer
}

// hasPassed is stricter than to finish, which a call does in spite of a race.
func (v verdict) hasPassed() bool {
	isHarmful := func(f Failure) bool { return !f.IsHarmless() }
	return v.Ending == host.CallFinished && !slices.ContainsFunc(v.failures, isHarmful)
}

func (v verdict) find(key string) (f Failure, found bool) {
	i := slices.IndexFunc(v.failures, func(f Failure) bool { return f.Key == key })
	if i < 0 {
		return f, false
	}
	return v.failures[i], true
}

// Why a case is undecided, besides what its events say.
const (
	tooLongReason        = "it makes too many launches, or ATen would work too long on the CPU"
	unknownLengthReason  = "it overruns a buffer whose length is unknown; give the lengths in a manifest"
	slowReason           = "a thread runs for long; bound the sizes, or raise --timeout"
	referenceFailsReason = "the reference rejects the case or fails on it, so outputs were not compared"
)

// judge leaves out the events that only follow from irsift's own guesses.
func (c *caller) judge(tc *testcase.Case, outcome host.Outcome) verdict {
	v := verdict{Outcome: outcome}
	for _, reported := range outcome.Events {
		f := c.failureOf(tc, outcome, reported)
		if !f.IsComplete() || f.IsLibrarysOwn() || f.Kind == host.CallError { // which the launcher may well handle
			continue
		}
		if f.isFault(device.WorkerFailure) || f.isTooLong() && c.isHuge(tc) {
			v.Ending = host.CallAbandoned
			v.WasSampled = true
			break
		}
		if f.isFault(device.TooMuchWork) {
			v.undecided = slowReason
			break
		}
		if why := whyUndecided(f.Event); why != "" {
			v.undecided = why
			break
		}
		b := f.buffer
		switch {
		case f.Kind == host.HostCrash && b != nil && c.Vars[b.OnHost].Assumed:
			v.misplaced = b
			v.Ending = host.CallRejected
		case f.Allocation == nil && c.guessesHost(tc) && (f.isFault(device.OutOfBounds) || f.Kind == host.HostCrash):
			v.Ending = host.CallRejected
		case f.isOverrun() && b != nil && b.UnknownLength:
			v.undecided = unknownLengthReason
			v.overrun = b
			v.Ending = host.CallAbandoned
		default:
			f.Key = keyOf(f.Event)
			v.failures = append(v.failures, f)
		}
	}
	if v.Ending == host.CallAbandoned && v.undecided == "" && !v.WasSampled {
		v.undecided = cmp.Or(v.Rejection, tooLongReason)
	}
	return v
}

func (c *caller) failureOf(tc *testcase.Case, outcome host.Outcome, reported host.Event) Failure {
	code := c.driver.Code
	f := Failure{Event: hosted.Event{Event: reported, Kernels: code.Kernels, Variables: code.Variables}}
	f.HeaderDirs = code.HeaderDirs
	f.Frames = func(*host.Operation) []abi.Frame { return nil }
	i := slices.IndexFunc(outcome.Objects, func(o host.ObjectAfter) bool {
		return f.Allocation != nil && o.Allocation == f.Allocation.ID
	})
	if objects := tc.Objects(c.Contract); i >= 0 && i < len(objects) {
		f.buffer = c.BufferOf(objects[i].ID)
		f.Argument = tc.ObjectName(c.Contract, objects[i].ID)
	}
	return f
}

// whyUndecided names no line, since a test case has no call stacks.
func whyUndecided(e hosted.Event) string {
	if e.Kind == host.NotSupported && e.Accessor.Kernel == 0 && e.Text == "" && host.LibraryOf(e.Accessor.Call) == "" {
		return fmt.Sprintf("it calls %s, which neither irsift nor any of the files defines; "+
			"if a file of yours does, name that too", e.Accessor.Call)
	}
	return strings.NewReplacer(", launched at ?:0,", "", " at ?:0", "").Replace(e.WhyUndecided())
}

// guessesHost reports whether a buffer is in the host's memory only because irsift has tried that.
func (c *caller) guessesHost(tc *testcase.Case) bool {
	return slices.ContainsFunc(c.Buffers, func(b *manifest.Buffer) bool {
		return b.Object != 0 && c.Vars[b.OnHost].Assumed && tc.Values[b.OnHost] != 0
	})
}

var number = lazy.Regexp(`\d+( x \d+)*`)

func keyOf(e hosted.Event) string {
	if e.Kind == host.KernelFault {
		problem := e.Problem()
		return fmt.Sprint(problem.Key(), " ", problem.IsWarning())
	}
	subject := e.Accessor.Call
	if k := e.Kernels.At(e.Accessor.Kernel); k != nil {
		subject = k.Template().Name
	}
	return fmt.Sprint(e.Kind, " ", subject, " ", number().ReplaceAllString(e.Text, "n"))
}

// check makes one call with every check, which takes several runs of each launch.
func (c *caller) check(ctx context.Context, in Input) (verdict, error) {
	return c.checkCall(ctx, in, c.encode(in, host.TellAll|host.ExamineLaunches))
}

func (c *caller) checkCall(ctx context.Context, in Input, call host.Call) (v verdict, err error) {
	if isTooLarge(call) {
		v.Ending = host.CallAbandoned
		return v, nil
	}
	if c.checksOutputs() {
		call.Options |= host.TellOutputs
	}
	outcomes, err := c.run(ctx, call)
	if err != nil {
		return v, err
	}
	v = c.judge(in.Case, outcomes[0])
	if c.checksOutputs() && v.hasPassed() && !v.WasSampled {
		err = c.checkOutputs(ctx, in, &v)
	}
	return v, err
}

// A Replay is what a case does, with the host's call stacks.
type Replay struct {
	Failures  []Failure
	Undecided string
	Arguments string // described, one to a line
}

// Replay runs a case with every check, and with the whole of the timeout.
func (l *Launcher) Replay(ctx context.Context, driver *Driver, in Input) (Replay, error) {
	c := l.newCaller(driver, 0)
	call := c.encode(in, host.TellAll|host.ExamineLaunches|host.TellStacks)
	call.IterationLimit = l.IterationLimit
	v, err := c.checkCall(ctx, in, call)
	// What a launcher keeps for later calls looks like a leak in the first.
	if err == nil && slices.ContainsFunc(v.failures, func(f Failure) bool { return f.Kind == host.Leak }) {
		v, err = c.checkCall(ctx, in, call)
	}
	return Replay{Failures: v.failures, Undecided: v.undecided, Arguments: c.describe(in.Case)}, err
}

// Finding describes a failure of the launcher.
func (l *Launcher) Finding(f Failure) (found hosted.Finding) {
	if f.output == nil {
		return f.Finding()
	}
	place := abi.Frame{File: l.Function.File, Line: l.Function.Line}
	found.Subject = l.Function.Name
	found.Report = campaign.Report{
		Kind:     f.output.kind,
		Title:    l.Function.Name + ": " + f.output.note,
		Blame:    place.String(),
		Cause:    []string{filepath.Base(place.File), l.Function.Name},
		Location: campaign.Location{File: place.File, Line: place.Line},
	}
	return found
}
