package run

// The first half of a round: each distinct version goes through the validator, in batches, and is compiled.

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/toolchain"
)

// A version is one side of a run, before it is built.
type version struct {
	Generic  campaign.Blob `json:"generic"`
	Text     campaign.Blob `json:"text"` // the file that it comes from
	Pipeline string        `json:"pipeline"`
	Oracle   OracleKind    `json:"oracle"`
}

func (v version) source(env *campaign.Env) (validate.Source, error) {
	generic, genericErr := env.Get(v.Generic)
	text, textErr := env.Get(v.Text)
	return validate.Source{Generic: string(generic), Text: text, Major: env.Major()}, errors.Join(genericErr, textErr)
}

// A build has the stages that a version reached, and what stopped it if anything did.
type build[Content any] struct {
	MLIR    Content        `json:"mlir"`
	Lowered Content        `json:"lowered"`
	IR      Content        `json:"ir"`
	Native  Content        `json:"native"` // native.MachineCode as JSON
	Wrong   Content        `json:"wrong"`  // the stage that the checker found wrong
	Problem *lower.Problem `json:"problem,omitempty"`

	Allowed   *validate.Set `json:"allowed,omitempty"` // unless the oracle is statistical
	Unchecked []string      `json:"unchecked,omitempty"`
}

// A build holds bytes in the cache, and refers to blobs in a campaign.
type (
	cachedBuild = build[[]byte]
	storedBuild = build[campaign.Blob]
)

// isFlawed reports whether the version has a race, a deadlock or undefined behaviour of its own.
func (b build[Content]) isFlawed() bool { return b.Allowed != nil && b.Allowed.Flaw != nil }

// build gives the runs their builds, or those that are ready if the round is cut short.
func (j *Job) build(ctx context.Context, c *campaign.Campaign, runs []*run) error {
	units := j.buildUnits(runs)
	builds := maps.Clone(j.sourceBuilds)
	err := campaign.Round(ctx, c, buildTask, units, func(i int, built []storedBuild) error {
		for k, v := range units[i].Versions {
			builds[v] = built[k]
		}
		return nil
	})
	for _, r := range runs {
		for side, v := range r.versions {
			built, done := builds[v]
			if !done {
				continue
			}
			r.builds[side] = built
			if side == oracle.Source {
				j.sourceBuilds[v] = built
			}
		}
	}
	return err
}

// buildUnits batches the versions that have no build yet, each of them once.
func (j *Job) buildUnits(runs []*run) []buildUnit {
	_, batch := j.sizes()
	planned := map[version]bool{}
	var units []buildUnit
	var open *buildUnit
	for _, side := range oracle.Sides {
		for _, r := range runs {
			v, needed := r.versions[side]
			_, done := j.sourceBuilds[v]
			if !needed || done || planned[v] {
				continue
			}
			planned[v] = true
			if open == nil || len(open.Versions) == batch || !open.takes(v) {
				units = append(units, buildUnit{})
				open = &units[len(units)-1]
			}
			open.Versions = append(open.Versions, v)
		}
	}
	return units
}

// A buildUnit is versions that have one pipeline and one oracle, and so can share the tools' processes.
type buildUnit struct {
	Versions []version `json:"versions"`
}

func (u buildUnit) pipeline() string   { return u.Versions[0].Pipeline }
func (u buildUnit) oracle() OracleKind { return u.Versions[0].Oracle }

func (u buildUnit) takes(v version) bool { return v.Pipeline == u.pipeline() && v.Oracle == u.oracle() }

var buildTask = campaign.NewTask("litmus.build.2", buildAndStore)

func buildAndStore(ctx context.Context, env *campaign.Env, unit buildUnit) ([]storedBuild, error) {
	key, _ := json.Marshal(unit) // it holds nothing that JSON cannot
	builds, err := toolchain.Memo(env.Host, []string{"litmus.build", string(key)}, func() ([]cachedBuild, error) {
		builds, err := unit.build(ctx, env)
		if err == nil && slices.ContainsFunc(builds, func(b cachedBuild) bool { return b.Problem != nil }) {
			err = cache.ErrDoNotKeep // an overloaded machine can cause a problem
		}
		return builds, err
	})
	put := func(content []byte) campaign.Blob {
		blob, putErr := env.Put(content)
		err = errors.Join(err, putErr)
		return blob
	}
	var stored []storedBuild
	for _, b := range builds {
		stored = append(stored, storedBuild{
			MLIR: put(b.MLIR), Lowered: put(b.Lowered), IR: put(b.IR), Native: put(b.Native), Wrong: put(b.Wrong),
			Problem: b.Problem, Allowed: b.Allowed, Unchecked: b.Unchecked,
		})
	}
	return stored, err
}

// build validates the versions and makes their machine code, as far as the oracle needs.
func (u buildUnit) build(ctx context.Context, env *campaign.Env) ([]cachedBuild, error) {
	passes, err := pipeline.Parse(u.pipeline())
	if err != nil {
		return nil, err
	}
	sources := make([]validate.Source, len(u.Versions))
	for i, v := range u.Versions {
		if sources[i], err = v.source(env); err != nil {
			return nil, err
		}
	}
	// The statistical oracle needs only the stages that lead to native runs.
	config := lower.Config{Passes: passes, Translates: true}
	options := validate.Options{NoChecker: true}
	if u.oracle() != Statistical {
		config.Optimiser = lower.DefaultOptimiser
		options = validate.Options{Cleanup: true, LowerFlawed: true}
	}
	validator := validate.New(env.Session, options)
	results, err := validator.Validate(ctx, validate.Config{Config: config}, sources...)
	if err != nil {
		return nil, err
	}
	builds := make([]cachedBuild, len(results))
	var evidence []*[]byte
	for i, result := range results {
		built := &builds[i]
		built.MLIR = []byte(sources[i].Generic)
		if err := takeResult(ctx, validator, result, built); err != nil {
			return nil, err
		}
		if built.Problem == nil && !built.isFlawed() && u.oracle() != Exact {
			if err := compile(ctx, validator, built); err != nil {
				return nil, err
			}
		}
		evidence = append(evidence, &built.MLIR, &built.Lowered)
	}
	return builds, lower.Prettify(ctx, env.Toolchain, evidence...)
}

// takeResult fills a build in with what the validator found.
func takeResult(ctx context.Context, validator *validate.Validator, result *validate.Result, built *cachedBuild) error {
	built.Lowered = result.Stages.Named(lower.Lowered).Text
	built.IR = result.Stages.Named(lower.Translated).Text
	built.Problem = result.Stages.LoweringProblem()
	// A tool that failed on the way to LLVM IR is the finding. If one only declined, other stages may still be wrong.
	toolFailed := built.Problem != nil && !built.Problem.IsUnsupported()
	if toolFailed || result.Oracle == nil {
		return nil
	}
	built.Allowed = &result.Oracle.Allowed
	built.Unchecked = result.Oracle.Unchecked
	switch {
	case result.OutOfMemory != nil:
		built.Problem = result.OutOfMemory
	case result.Failure != nil:
		failure, err := validator.BlamePass(ctx, result)
		if err != nil {
			return err
		}
		built.Problem = &failure.Problem
		built.Wrong = failure.Output
	}
	return nil
}

func compile(ctx context.Context, validator *validate.Validator, built *cachedBuild) error {
	code, problem, err := validator.Compile(ctx, built.IR, "code generation")
	if problem != nil || err != nil {
		built.Problem = problem
		return err
	}
	built.Native, err = json.Marshal(code)
	return err
}
