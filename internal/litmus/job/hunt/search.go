package hunt

import (
	"context"
	"math/rand/v2"

	"github.com/irsift/irsift/internal/litmus/generate"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/transform"
	"github.com/irsift/irsift/internal/mlir"
)

// searchBudget is small, since three quick programs find more than one slow one.
const searchBudget = 30_000

// A searchUnit takes generated programs along one route.
type searchUnit struct {
	Seeds []uint64    `json:"seeds"`
	Route lower.Route `json:"route"`
}

// A hit is a correct program that the toolchain gets wrong.
type hit struct {
	Program string  `json:"program"`
	Route   Route   `json:"route"`
	Failure Failure `json:"failure"`
}

// A result is what came of one program.
type result struct {
	Checked  bool   `json:"checked,omitempty"`  // whether the checker found it correct
	Declined bool   `json:"declined,omitempty"` // by a tool
	Stopped  bool   `json:"stopped,omitempty"`  // whether it did not come through the tools
	Doubt    string `json:"doubt,omitempty"`
	Hit      *hit   `json:"hit,omitempty"`
}

func (v *verdict) result(route Route) result {
	r := result{Checked: v.isCorrect(), Stopped: v.ir() == nil, Doubt: v.doubt}
	r.Declined = v.judge != nil && v.judge.Declined
	if v.failure != nil {
		r.Hit = &hit{v.judge.Generic, route.upTo(v.failure.Stage), *v.failure}
	}
	return r
}

func (e examiner) search(ctx context.Context, unit searchUnit) ([]result, error) {
	programs, err := e.generate(ctx, unit.Seeds)
	if err != nil {
		return nil, err
	}
	route := Route{Route: unit.Route}
	verdicts, err := e.examine(ctx, route, programs...)
	results := make([]result, len(verdicts))
	for i := 0; i < len(verdicts) && err == nil; i++ {
		v := &verdicts[i]
		// Running costs several times what checking does, so it is mostly for what could not be checked.
		if v.doubt != "" || i == 0 {
			err = e.run(ctx, v)
		}
		if v.doubt != "" && v.ran {
			v.doubt = "the checker could not follow their LLVM IR, so they were only run"
		}
		results[i] = v.result(route)
	}
	return results, err
}

// generate returns the seeds' programs, a third of them transformed. Each is judged by its
// own set of outcomes, so the transforms serve only to make shapes that the grammar lacks.
func (e examiner) generate(ctx context.Context, seeds []uint64) ([][]byte, error) {
	programs := make([][]byte, len(seeds))
	for i, seed := range seeds {
		programs[i] = generate.FromSeed(seed, e.Major())
	}
	generics, err := lower.Generics(ctx, e.Toolchain, programs[:len(programs)/3])
	if err != nil {
		return nil, err
	}
	for i, generic := range generics {
		if module, invalid := mlir.Parse(generic); invalid == nil {
			transform.Apply(module, e.Major(), transform.All, 3, rand.New(rand.NewPCG(seeds[i], 1)))
			programs[i] = []byte(module.String())
		}
	}
	return programs, nil
}
