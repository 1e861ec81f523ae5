package litmus

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/litmus/transform"
	"github.com/irsift/irsift/internal/mlir"
	"github.com/irsift/irsift/internal/worker"
)

// A run is one comparison, from its plan to its result.
type run struct {
	number  int
	seed    uint64
	program campaign.Loaded[Program]
	transform.Changes
	transformed []byte
	judge       Oracle
	versions    map[oracle.Side]version // only the source, if nothing is compared
	builds      map[oracle.Side]build[campaign.Blob]
}

func (r *run) name() string         { return fmt.Sprintf("run%d_seed%d", r.number, r.seed) }
func (r *run) sides() []oracle.Side { return oracle.Sides[:len(r.versions)] }

// plan chooses the run's program, and transforms it.
func (j *RunJob) plan(c *campaign.Campaign, number int) (*run, error) {
	r := &run{number: number, seed: c.Seed, judge: j.Oracle, versions: map[oracle.Side]version{}, builds: map[oracle.Side]build[campaign.Blob]{}}
	if number > 0 {
		// The first run has the campaign's seed, so any run's seed repeats it alone.
		r.seed = uint64(uint32(c.SeedFor(number)))
	}
	r.program = j.Programs.Usable[number%len(j.Programs.Usable)]
	if j.Multi {
		r.program = j.Programs.Usable[rand.New(rand.NewPCG(r.seed, 1)).IntN(len(j.Programs.Usable))]
	}
	module, err := mlir.Parse(r.program.Value.Generic)
	if err != nil {
		return nil, err
	}
	generic := map[oracle.Side][]byte{oracle.Source: []byte(module.String())}
	r.Changes = transform.Apply(module, c.Host.Major(), j.Transforms, j.Apply, rand.New(rand.NewPCG(r.seed, 0)))
	r.transformed = []byte(module.String())
	if j.Modes.compares() {
		generic[oracle.Transformed] = r.transformed
	}
	if !j.Modes.compares() {
		r.judge = Statistical // which leaves the checker out
	} else if r.Model != transform.Generic && r.judge == Statistical {
		r.judge = Auto // the relation need not hold here, so each side has only its own set to go by
	}
	text, err := c.Blobs().Put(r.program.Value.Source)
	for side, program := range generic {
		v := version{Text: text, Pipeline: j.Pipelines[side].String(), Oracle: r.judge}
		if err == nil {
			v.Generic, err = c.Blobs().Put(program)
		}
		r.versions[side] = v
	}
	return r, err
}

const noTransform = "none of the transforms applies"

// failures returns how each side that has been built went wrong. What is only a warning comes last.
func (r *run) failures() (failures []comparison) {
	var warnings []comparison
	for _, side := range r.sides() {
		b := r.builds[side]
		failure := comparison{Problem: b.Problem, Side: side, Exact: b.Wrong != ""}
		switch {
		case b.Problem == nil || b.Problem.Kind == lower.Unsupported:
		case b.Problem.Kind == string(worker.OutOfMemory):
			warnings = append(warnings, failure)
		default:
			failures = append(failures, failure)
		}
	}
	return append(failures, warnings...)
}

// otherFailures returns those that are not on the side of the run's result.
func (r *run) otherFailures(result comparison) []comparison {
	return slices.DeleteFunc(r.failures(), func(failure comparison) bool { return failure.Side == result.Side })
}

// settled returns the result of a run that has nothing to sample.
func (r *run) settled() (comparison, bool) {
	if failures := r.failures(); len(failures) > 0 {
		return failures[0], true
	}
	for _, side := range r.sides() {
		if b := r.builds[side]; b.Problem != nil {
			return comparison{Problem: b.Problem, Side: side}, true
		} else if b.Allowed != nil && b.Allowed.Flaw != nil {
			return comparison{Undecided: r.doubt()}, true
		}
	}
	switch {
	case len(r.sides()) == 1:
	case r.judge == Exact || r.Model != transform.Generic && r.doubt() != "":
		return comparison{Undecided: r.doubt(), Exact: true}, true
	case r.isUnchanged() && r.judge == Statistical:
		return comparison{Undecided: noTransform}, true
	case r.isUnchanged() && r.doubt() != "":
		return comparison{Undecided: noTransform + ", and " + r.doubt()}, true
	}
	return comparison{}, false
}

// isUnchanged reports whether a comparison has the source on both sides. Only the checker can judge it then.
func (r *run) isUnchanged() bool { return len(r.sides()) > 1 && len(r.Applied) == 0 }

// doubt returns why the checker cannot judge the run, or "".
func (r *run) doubt() string {
	for _, side := range r.sides() {
		if allowed := r.builds[side].Allowed; allowed == nil {
			return "it was not asked to"
		} else if reason := allowed.Reason(); reason != "" {
			if IsHerd(r.program.Input) {
				reason += " (that is of the test as MLIR; `irsift litmus outcomes` checks it as written)"
			}
			return fmt.Sprintf("the checker has no verdict on the %s program, because %s", side, reason)
		}
	}
	return ""
}
