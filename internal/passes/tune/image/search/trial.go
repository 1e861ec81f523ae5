package search

// This file is the unit of work: one compilation of the program. It needs only libLLVM, and so runs on any machine.

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
	"github.com/irsift/irsift/internal/passes/tune/image/lto"
	"github.com/irsift/irsift/internal/worker"
)

type trial struct {
	Bitcode   campaign.Blob      `json:"bitcode"`
	Machine   []string           `json:"machine"`
	Objective evaluate.Objective `json:"objective"`
	Settings  lto.Settings       `json:"settings"`
	// Linked has the sets of imports whose cost is known. The object is returned only if it has another.
	Linked []string `json:"linked,omitempty"`
	NoLink bool     `json:"no_link,omitempty"` // whether it is never returned
}

type outcome struct {
	Size      int             `json:"size"`
	Functions map[string]int  `json:"functions,omitempty"`
	Imports   string          `json:"imports,omitempty"` // a hash
	Object    campaign.Blob   `json:"object,omitempty"`
	Failure   *worker.Failure `json:"failure,omitempty"`
}

var trialTask = campaign.NewTask("passes.image.compile", runTrial)

func runTrial(ctx context.Context, env *campaign.Env, t trial) (outcome, error) {
	bitcode, err := env.Get(t.Bitcode)
	if err != nil {
		return outcome{}, err
	}
	request := lto.Request{Bitcode: bitcode, Machine: t.Machine, Settings: t.Settings}
	// No build would want settings that take ten times as long as clang does.
	limit := 10*time.Second + time.Duration(len(bitcode))*30*time.Microsecond
	code, err := lto.Compile(ctx, env.Session, request, limit)
	if failure, failed := errors.AsType[*worker.Failure](err); failed {
		return outcome{Failure: failure}, nil
	}
	if err != nil {
		return outcome{}, err
	}
	object, functions, err := measure.ReadFunctions(code)
	if err != nil {
		return outcome{}, err
	}
	out := outcome{Size: t.Objective.Bytes(object), Functions: map[string]int{}}
	out.Imports = cache.Key(object.Imports...)[:8]
	for name, size := range functions {
		out.Functions[name] = t.Objective.Bytes(measure.Object{Text: size.Text, Data: size.Data})
	}
	if !t.NoLink && !slices.Contains(t.Linked, out.Imports) {
		out.Object, err = env.Put(code)
	}
	return out, err
}
