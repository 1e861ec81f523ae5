package tune

import (
	"context"
	"regexp"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A build is what the real tools made of a file.
type build struct {
	measure.Object
	code    []byte
	bitcode []byte // optimised
	cost    int
}

func (b *build) measure(ctx context.Context, session *toolchain.Session, objective Objective) (err error) {
	var state measure.State
	b.Object, err = measure.ReadObject(b.code)
	if err == nil && objective == IR {
		state, err = measure.ApplyOne(ctx, session, b.bitcode, "", measure.Want{})
	}
	b.cost = objective.of(b.Object, state.Counts)
	return err
}

// A route is the launcher's last two steps for one file. Only what it gives counts as a result.
type route struct {
	Front     campaign.Blob `json:"front"`
	Flags     []string      `json:"flags"`
	Base      string        `json:"base"` // clang's own pipeline
	Objective Objective     `json:"objective"`
	// Imports are the baseline's. Another could fail to link, or bring in more bytes than were saved.
	Imports []string `json:"imports"`
}

// atHome is embedded by the units that follow a route, whose flags name the project's folders and files.
type atHome struct{}

// Demand implements campaign.Demanding.
func (atHome) Demand() campaign.Demand { return campaign.Demand{Home: true} }

// A stop is where a route ended without a usable object.
type stop struct {
	tool  toolchain.Component
	crash *worker.Failure // nil if the tool only refused, or the object has new imports
}

var lastWords = regexp.MustCompile(`PLEASE submit a bug report|LLVM ERROR|error in backend`)

func (r route) backFlags() []string {
	return slices.Concat(r.Flags, launcher.BackFlags, []string{"-fno-crash-diagnostics", "-x", "ir", "-", "-o", "-"})
}

func (r route) follow(ctx context.Context, env *campaign.Env, pipeline string) (b build, stopped *stop, err error) {
	front, err := env.Get(r.Front)
	if err != nil {
		return b, nil, err
	}
	if b.bitcode, err = measure.Optimise(ctx, env.Session, front, pipeline); err != nil {
		stopped, err = stopAt(toolchain.Opt, err)
		return b, stopped, err
	}
	if b.code, err = r.generate(ctx, env, b.bitcode); err != nil {
		stopped, err = stopAt(toolchain.Clang, err)
		return b, stopped, err
	}
	err = b.measure(ctx, env.Session, r.Objective)
	if !b.Within(r.Imports) {
		stopped = &stop{}
	}
	return b, stopped, err
}

// generate has errors like those of measure.Optimise.
func (r route) generate(ctx context.Context, env *campaign.Env, bitcode []byte) ([]byte, error) {
	out, err := env.Run(ctx, toolchain.Clang, bitcode, r.backFlags()...)
	switch {
	case err != nil || out.Status == 0:
		return out.Stdout, err
	case lastWords.MatchString(out.Stderr):
		return nil, &worker.Failure{Kind: worker.Crash, Reason: "crashed", Stderr: out.Stderr}
	}
	return nil, errs.Inputf("%s", out.Stderr)
}

// stopAt makes a stop of a tool's error, unless the machine is at fault.
func stopAt(tool toolchain.Component, err error) (*stop, error) {
	switch failure := worker.AsFailure(err); {
	case failure != nil && failure.Kind == worker.Crash:
		return &stop{tool, failure}, nil
	case failure != nil || errs.IsInput(err):
		return &stop{tool: tool}, nil //nolint:nilerr // LLVM's failure is a result
	}
	return nil, err
}
