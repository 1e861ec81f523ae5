package litmus

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/fault"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/native"
	"github.com/irsift/irsift/internal/mlir"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A buildUnit takes one side of a run to machine code. All runs of a file have
// the same unit for their source, so it is built once.
type buildUnit struct {
	Generic  campaign.Blob `json:"generic"`
	Pipeline string        `json:"pipeline"`
}

// A build has the stages that a program reached, and what stopped it if anything did.
type build struct {
	MLIR    campaign.Blob  `json:"mlir"`
	Lowered campaign.Blob  `json:"lowered"`
	IR      campaign.Blob  `json:"ir"`
	Native  campaign.Blob  `json:"native"` // a native.Program as JSON
	Problem *lower.Problem `json:"problem,omitempty"`
}

// stages is a build with its content in place of blobs, as the cache keeps it.
type stages struct {
	lower.Result
	MLIR, Native []byte
}

var buildTask = campaign.NewTask("litmus.build", func(ctx context.Context, env *campaign.Env, unit buildUnit) (build, error) {
	s, err := toolchain.Memo(env.Host, []string{"litmus.build", string(unit.Generic), unit.Pipeline}, func() (stages, error) {
		s, err := unit.run(ctx, env)
		if err == nil && s.Problem != nil {
			err = cache.ErrDoNotKeep // an overloaded machine can cause one
		}
		return s, err
	})
	put := func(content []byte) campaign.Blob {
		blob, putErr := env.Put(content)
		err = errors.Join(err, putErr)
		return blob
	}
	b := build{put(s.MLIR), put(s.Lowered), put(s.IR), put(s.Native), s.Problem}
	return b, err
})

func (u buildUnit) run(ctx context.Context, env *campaign.Env) (s stages, err error) {
	generic, err := env.Get(u.Generic)
	if err != nil {
		return s, err
	}
	module, moduleErr := mlir.Parse(string(generic))
	passes, passesErr := pipeline.Parse(u.Pipeline)
	target, targetErr := native.Target(ctx, env.Session)
	if err := errors.Join(moduleErr, passesErr, targetErr); err != nil {
		return s, err
	}
	if s.MLIR, err = lower.Pretty(ctx, env.Toolchain, generic); err != nil {
		return s, err
	}
	if s.Result, err = lower.Lower(ctx, env.Toolchain, module, passes, target); err != nil || s.Problem != nil {
		return s, err
	}
	program, err := native.Compile(ctx, env.Session, s.IR)
	if s.Problem = nativeProblem("code generation", err); s.Problem != nil {
		return s, nil
	} else if err != nil {
		return s, err
	}
	s.Native, err = json.Marshal(program)
	return s, err
}

// nativeProblem returns the problem that an error of package native stands for,
// or nil if there is no error or the program is not at fault.
func nativeProblem(stage string, err error) *lower.Problem {
	if failure := worker.AsFailure(err); failure != nil {
		return lower.Failed(stage, failure)
	}
	if fault.IsInput(err) {
		return &lower.Problem{Kind: lower.Unsupported, Blame: stage, Message: err.Error()}
	}
	return nil
}
