package hunt

// The hunt works on the text of programs, which may not even be valid. This file hands those to the validator.

import (
	"context"

	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/toolchain"
)

// A tester does the work of a unit, on one session.
type tester struct {
	*validate.Validator
	budget int // of the checker, for a source
}

func newTester(session *toolchain.Session, budget int) tester {
	return tester{Validator: validate.New(session, validate.Options{}), budget: budget}
}

// validateAll returns a result for each program. That of an invalid one is inconclusive.
func (t tester) validateAll(ctx context.Context, config validate.Config, texts [][]byte) ([]*validate.Result, error) {
	generics, err := lower.Generics(ctx, t.Toolchain, texts)
	if err != nil {
		return nil, err
	}
	results := make([]*validate.Result, len(texts))
	var valid []int
	var sources []validate.Source
	for i, generic := range generics {
		if generic == "" {
			results[i] = &validate.Result{Inconclusive: "it is not valid"}
			continue
		}
		valid = append(valid, i)
		sources = append(sources, validate.Source{Generic: generic, Text: texts[i], Major: t.Major(), Budget: t.budget})
	}
	validated, err := t.Validate(ctx, config, sources...)
	if err != nil {
		return nil, err
	}
	for i, result := range validated {
		results[valid[i]] = result
	}
	return results, nil
}

func (t tester) validateOne(ctx context.Context, config validate.Config, text []byte) (*validate.Result, error) {
	results, err := t.validateAll(ctx, config, [][]byte{text})
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

// lowerOne returns the stages of one program in generic form, without checking them.
func (t tester) lowerOne(ctx context.Context, config lower.Config, program string) (lower.Stages, error) {
	batch, err := t.Lower(ctx, config, program)
	if err != nil {
		return nil, err
	}
	return batch[0], nil
}
