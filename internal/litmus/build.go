package litmus

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/litmus/exact"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/native"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A version is one side of a run, before it is built.
type version struct {
	Generic  campaign.Blob `json:"generic"`
	Text     campaign.Blob `json:"text"` // the file that it comes from
	Pipeline string        `json:"pipeline"`
	Oracle   Oracle        `json:"oracle"`
}

func (v version) source(env *campaign.Env) (exact.Source, error) {
	generic, genericErr := env.Get(v.Generic)
	text, textErr := env.Get(v.Text)
	return exact.Source{Generic: string(generic), Text: text, Major: env.Major()}, errors.Join(genericErr, textErr)
}

// A buildUnit takes versions that have one pipeline and oracle through the toolchain together,
// checks their stages, and makes their machine code, as far as the oracle needs.
type buildUnit struct {
	Versions []version `json:"versions"`
}

func (u buildUnit) takes(v version) bool {
	return u.Versions[0].Pipeline == v.Pipeline && u.Versions[0].Oracle == v.Oracle
}

// A build has the stages that a version reached, and what stopped it if anything did.
// Content is a blob in a campaign, and bytes in the cache.
type build[Content any] struct {
	MLIR    Content        `json:"mlir"`
	Lowered Content        `json:"lowered"`
	IR      Content        `json:"ir"`
	Native  Content        `json:"native"` // a native.Program as JSON
	Wrong   Content        `json:"wrong"`  // the stage that the checker found wrong
	Problem *lower.Problem `json:"problem,omitempty"`

	Allowed   *exact.Set `json:"allowed,omitempty"` // unless the oracle is statistical
	Unchecked []string   `json:"unchecked,omitempty"`
}

var buildTask = campaign.NewTask("litmus.build.2", func(ctx context.Context, env *campaign.Env, unit buildUnit) (stored []build[campaign.Blob], err error) {
	key, _ := json.Marshal(unit) // it holds nothing that JSON cannot
	builds, err := toolchain.Memo(env.Host, []string{"litmus.build", string(key)}, func() ([]build[[]byte], error) {
		builds, err := unit.run(ctx, env)
		if err == nil && slices.ContainsFunc(builds, func(b build[[]byte]) bool { return b.Problem != nil }) {
			err = cache.ErrDoNotKeep // an overloaded machine can cause one
		}
		return builds, err
	})
	put := func(content []byte) campaign.Blob {
		blob, putErr := env.Put(content)
		err = errors.Join(err, putErr)
		return blob
	}
	for _, b := range builds {
		stored = append(stored, build[campaign.Blob]{put(b.MLIR), put(b.Lowered), put(b.IR), put(b.Native), put(b.Wrong), b.Problem, b.Allowed, b.Unchecked})
	}
	return stored, err
})

// A builder is a buildUnit under way.
type builder struct {
	*campaign.Env
	oracle Oracle
	passes pipeline.Pipeline
	target lower.Target
}

func (u buildUnit) run(ctx context.Context, env *campaign.Env) (builds []build[[]byte], err error) {
	passes, passesErr := pipeline.Parse(u.Versions[0].Pipeline)
	target, targetErr := native.Target(ctx, env.Session)
	b, err := builder{env, u.Versions[0].Oracle, passes, target}, errors.Join(passesErr, targetErr)
	sources := make([]exact.Source, len(u.Versions))
	programs := make([]string, len(u.Versions))
	for i := 0; i < len(sources) && err == nil; i++ {
		sources[i], err = u.Versions[i].source(env)
		programs[i] = sources[i].Generic
	}
	if err != nil {
		return nil, err
	}
	var stages [][]lower.Stage
	if b.oracle == Statistical { // which reads only what runs natively
		stages, err = lower.Route{Passes: passes, Translates: true}.Follow(ctx, env.Session, programs, target)
	} else {
		stages, err = lower.Stages(ctx, env.Session, programs, passes, target)
	}
	builds = make([]build[[]byte], len(stages))
	var evidence []*[]byte
	for i := 0; i < len(builds) && err == nil; i++ {
		builds[i], err = b.build(ctx, sources[i], stages[i])
		evidence = append(evidence, &builds[i].MLIR, &builds[i].Lowered)
	}
	if err != nil {
		return nil, err
	}
	return builds, lower.Prettify(ctx, env.Toolchain, evidence...)
}

func (b builder) build(ctx context.Context, source exact.Source, stages []lower.Stage) (built build[[]byte], err error) {
	built.MLIR = []byte(source.Generic)
	// The first two are what runs natively.
	for i, text := range []*[]byte{&built.Lowered, &built.IR} {
		*text = stages[i].Text
		if *text == nil {
			built.Problem = stages[i].Problem
			break
		}
	}
	// If the tools decline to lower the program, the other stages may still be wrong.
	if b.oracle != Statistical && (built.Problem == nil || built.Problem.Kind == lower.Unsupported) {
		if err := b.check(ctx, source, stages, &built); err != nil || built.Allowed.Flaw != nil || b.oracle == Exact {
			return built, err
		}
	}
	if built.Problem != nil {
		return built, nil
	}
	program, err := native.Compile(ctx, b.Session, built.IR)
	if built.Problem = native.Problem("code generation", err); built.Problem != nil {
		return built, nil
	} else if err != nil {
		return built, err
	}
	built.Native, err = json.Marshal(program)
	return built, err
}

func (b builder) check(ctx context.Context, source exact.Source, stages []lower.Stage, built *build[[]byte]) error {
	judge, err := exact.NewJudge(ctx, source)
	if err != nil {
		return err
	}
	wrong, err := judge.FirstWrong(ctx, stages)
	built.Allowed = &judge.Allowed
	built.Unchecked = judge.Unchecked
	if wrong == nil || err != nil {
		return err
	}
	built.Problem = wrong.Problem
	built.Wrong = wrong.Text
	if wrong.Passes == nil || wrong.Text == nil {
		return nil
	}
	// Of the several passes that made the stage, find the one.
	stages, err = lower.AfterEachPass(ctx, b.Toolchain, source.Generic, wrong.Passes, b.target)
	if err == nil {
		wrong, err = judge.FirstWrong(ctx, stages)
	}
	if wrong != nil && err == nil && wrong.Problem.Kind != string(worker.OutOfMemory) {
		built.Problem = wrong.Problem
		built.Wrong = wrong.Text
	}
	return err
}
