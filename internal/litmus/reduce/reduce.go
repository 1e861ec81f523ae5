// Package reduce makes a failing program as small as it can, as llvm-reduce does: it tries
// edits of the MLIR tree greedily, in batches, and keeps those after which the failure remains.
//
// Its edits know the shape of OpenMP's operations but not every rule of every LLVM, so they
// may well give an invalid or a racy program. The caller's test has to reject those.
package reduce

import (
	"slices"

	"github.com/irsift/irsift/internal/mlir"
)

// A Test is the interestingness test. It says of each program, in generic form, whether it is
// correct and still fails in the same way.
type Test func(programs []string) ([]bool, error)

// batchSize is how many candidates share the start-up of the tools.
const batchSize = 16

// An edit is one of the changes that a rule offers for an operation.
type edit struct {
	rule, variant int
	at            string // the operation's location, which stays the same while those around it go
}

type reducer struct {
	best            *mlir.Op
	test            Test
	removesDeadCode bool            // whether to remove dead code, which some failures need
	broken          int             // restrictions, in the program as it was given
	known           map[string]bool // the test's answers, since many edits give one program
}

// Program returns a module that passes the test, and that no single edit can make simpler.
func Program(module *mlir.Op, test Test) (*mlir.Op, error) {
	r := &reducer{best: module.Clone(), test: test, removesDeadCode: true, known: map[string]bool{}}
	r.broken = brokenRestrictions(module)
	label(r.best)
	cleaned := r.apply()
	verdicts, err := r.runTest([]*mlir.Op{cleaned})
	if err != nil {
		return nil, err
	}
	r.removesDeadCode = verdicts[0]
	if r.removesDeadCode {
		r.best = cleaned
	}
	for {
		before := r.best
		if err := r.tryEach(); err != nil || r.best == before {
			return r.best, err
		}
	}
}

// nextBatch returns edits that have not been tried and may be of use, with the program that each gives.
func (r *reducer) nextBatch(tried map[edit]bool) (edits []edit, candidates []*mlir.Op) {
	current := r.best.String()
	for e := range editsOf(r.best) {
		if tried[e] {
			continue
		}
		tried[e] = true
		candidate := r.apply(e)
		if text := candidate.String(); text == current || r.isKnownUninteresting(text) {
			continue
		}
		edits = append(edits, e)
		candidates = append(candidates, candidate)
		if len(edits) == batchSize {
			break
		}
	}
	return edits, candidates
}

func (r *reducer) isKnownUninteresting(program string) bool {
	fails, known := r.known[program]
	return known && !fails
}

// tryEach tries each edit once, those that remove the most first.
func (r *reducer) tryEach() error {
	tried := map[edit]bool{}
	for {
		edits, candidates := r.nextBatch(tried)
		if len(edits) == 0 {
			return nil
		}
		verdicts, err := r.runTest(candidates)
		if err != nil {
			return err
		}
		var good []edit
		for i, fails := range verdicts {
			if fails {
				good = append(good, edits[i])
			}
		}
		if err := r.combine(good); err != nil {
			return err
		}
	}
}

// combine makes as many of the edits as go together.
func (r *reducer) combine(edits []edit) error {
	for len(edits) > 0 {
		candidates := make([]*mlir.Op, len(edits))
		for i := range edits {
			candidates[i] = r.apply(edits[:i+1]...)
		}
		// Most often they all go together, so test that first.
		verdicts, err := r.runTest(candidates[len(edits)-1:])
		if err != nil {
			return err
		}
		if verdicts[0] {
			r.best = candidates[len(edits)-1]
			return nil
		}
		verdicts, err = r.runTest(candidates)
		if err != nil {
			return err
		}
		conflict := slices.Index(verdicts, false)
		if conflict > 0 {
			r.best = candidates[conflict-1]
		}
		edits = edits[conflict+1:]
	}
	return nil
}

// apply returns a copy of the best module after the edits. One that an earlier one has made pointless is left out.
func (r *reducer) apply(edits ...edit) *mlir.Op {
	module := r.best.Clone()
	for _, e := range edits {
		for op := range module.All() {
			if op.Location != e.at {
				continue
			}
			if changes := rules[e.rule](op); e.variant < len(changes) {
				changes[e.variant]()
			}
			break
		}
	}
	if r.removesDeadCode {
		removeDeadCode(module)
	}
	return module
}

// runTest runs the test on the modules that it has not seen, and returns the answers for all.
func (r *reducer) runTest(modules []*mlir.Op) ([]bool, error) {
	var texts, unknown []string
	for _, module := range modules {
		text := module.String()
		if brokenRestrictions(module) > r.broken {
			r.known[text] = false
		}
		if _, known := r.known[text]; !known && !slices.Contains(unknown, text) {
			unknown = append(unknown, text)
		}
		texts = append(texts, text)
	}
	if len(unknown) > 0 {
		answers, err := r.test(unknown)
		if err != nil {
			return nil, err
		}
		for i, text := range unknown {
			r.known[text] = answers[i]
		}
	}
	verdicts := make([]bool, len(texts))
	for i, text := range texts {
		verdicts[i] = r.known[text]
	}
	return verdicts, nil
}
