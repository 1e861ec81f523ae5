// Package reduce makes a failing program as small as it can.
//
// Its edits know the shape of OpenMP's operations but not every rule of every LLVM, so they
// may well give an invalid or a racy program. The caller's test has to turn those down.
package reduce

import (
	"slices"

	"github.com/irsift/irsift/internal/mlir"
)

// A Test says of each program, in generic form, whether it is correct and still fails in the same way.
type Test func(programs []string) ([]bool, error)

// batchSize is how many candidates share the start-up of the tools.
const batchSize = 16

// An edit is one of the changes that a rule offers for an operation.
type edit struct {
	rule, variant int
	at            string // the operation's location, which stays the same while those around it go
}

type reducer struct {
	best   *mlir.Op
	test   Test
	sweeps bool            // unless the failure needs dead code
	known  map[string]bool // the test's answers, since many edits give one program
}

// Program returns a module that passes the test, and that no single edit can make simpler.
func Program(module *mlir.Op, test Test) (*mlir.Op, error) {
	r := &reducer{best: module.Clone(), test: test, sweeps: true, known: map[string]bool{}}
	label(r.best)
	swept := r.apply()
	verdicts, err := r.judge([]*mlir.Op{swept})
	if err != nil {
		return nil, err
	} else if r.sweeps = verdicts[0]; r.sweeps {
		r.best = swept
	}
	for before := (*mlir.Op)(nil); r.best != before && err == nil; {
		before = r.best
		err = r.tryEach()
	}
	return r.best, err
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
		if text := candidate.String(); text == current || r.isRefuted(text) {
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

func (r *reducer) isRefuted(program string) bool {
	fails, known := r.known[program]
	return known && !fails
}

// tryEach gives each edit one chance, the boldest first.
func (r *reducer) tryEach() error {
	tried := map[edit]bool{}
	for {
		edits, candidates := r.nextBatch(tried)
		if len(edits) == 0 {
			return nil
		}
		verdicts, err := r.judge(candidates)
		var good []edit
		for i, fails := range verdicts {
			if fails {
				good = append(good, edits[i])
			}
		}
		if err != nil {
			return err
		} else if err := r.combine(good); err != nil {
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
		verdicts, err := r.judge(candidates[len(edits)-1:]) // which most often settles it
		if err == nil && verdicts[0] {
			r.best = candidates[len(edits)-1]
			return nil
		} else if err == nil {
			verdicts, err = r.judge(candidates)
		}
		if err != nil {
			return err
		}
		clash := slices.Index(verdicts, false)
		if clash > 0 {
			r.best = candidates[clash-1]
		}
		edits = edits[clash+1:]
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
	if r.sweeps {
		sweep(module)
	}
	return module
}

func (r *reducer) judge(modules []*mlir.Op) ([]bool, error) {
	var texts, unknown []string
	for _, module := range modules {
		text := module.String()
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
