package search

// This file turns what the searches estimated into candidates, by rebuilding it with the real tools.

import (
	"context"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
	"github.com/irsift/irsift/internal/passes/tune/guard"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/passes/tune/project"
)

// A Candidate is a Config with which the real tools make a file smaller than its baseline.
type Candidate struct {
	config.Config
	Edits   config.Edits  `json:"edits"`
	Effects []Effect      `json:"effects"`
	Cost    int           `json:"cost"`
	Object  campaign.Blob `json:"object"`
	// VerifiedBy, if set, is the entry of an earlier tuning that verified this very Config on this very file.
	VerifiedBy *launcher.Entry `json:"-"`
}

// A Selection is all that the search has for one file.
type Selection struct {
	Candidates []Candidate     // the best first
	Crashes    []config.Config // that killed LLVM
}

// add keeps one candidate for each object, and prefers the one that is verified.
func (s *Selection) add(candidate Candidate) {
	i := slices.IndexFunc(s.Candidates, func(other Candidate) bool { return other.Object == candidate.Object })
	switch {
	case i < 0:
		s.Candidates = append(s.Candidates, candidate)
	case candidate.VerifiedBy != nil:
		candidate.Effects = s.Candidates[i].Effects
		s.Candidates[i] = candidate
	}
	slices.SortStableFunc(s.Candidates, func(a, b Candidate) int { return a.Cost - b.Cost })
}

// addStockLevel offers another -O level, if that is smaller than -Oz.
func (s *Selection) addStockLevel(blobs campaign.Blobs, file *project.File) error {
	if file.BestLevel == "" {
		return nil
	}
	object, err := blobs.Put(file.AtBestLevel.Code)
	s.add(Candidate{
		Config:  config.Config{Level: file.BestLevel},
		Effects: []Effect{{Edit: "compile with " + file.BestLevel, Saves: file.Baseline.Cost - file.AtBestLevel.Cost}},
		Cost:    file.AtBestLevel.Cost,
		Object:  object,
	})
	return err
}

// A queue has the proposals of one search for one file, the best first. It gives at most one candidate.
type queue struct {
	Plan
	selection   *Selection // the file's
	proposals   []proposal
	evaluations int             // that the search took
	verifiedBy  *launcher.Entry // if set, the one proposal is its Config, which must stay as it is
}

// Select returns the candidates of each plan's file: the best of this search, and that of an earlier tuning.
func Select(
	ctx context.Context, c *campaign.Campaign, options Options, plans []Plan, results []Result,
) ([]Selection, error) {
	selections := make([]Selection, len(plans))
	var queues []*queue
	for i, plan := range plans {
		result := results[i]
		selections[i].Crashes = slices.Clone(result.crashes)
		if err := selections[i].addStockLevel(c.Blobs(), plan.File); err != nil {
			return nil, err
		}
		fromSearch := queue{proposals: result.proposals, evaluations: result.Evaluations}
		for _, q := range append([]queue{fromSearch}, options.earlierQueues(plan, result)...) {
			q.Plan = plan
			q.selection = &selections[i]
			queues = append(queues, &q)
		}
	}
	for len(queues) > 0 {
		queues = slices.DeleteFunc(queues, func(q *queue) bool { return len(q.proposals) == 0 })
		if err := rebuildFirsts(ctx, c, queues); err != nil {
			return nil, err
		}
	}
	return selections, nil
}

// earlierQueues offers the file's entry of an earlier tuning again, without what is not safe for the file now.
func (o Options) earlierQueues(plan Plan, result Result) []queue {
	file := plan.File
	earlier, found := file.EarlierEntry(o.Earlier)
	if !found || !o.permits(earlier.Edits) || file.Guard.Limit == guard.NoTuning {
		return nil
	}
	var queues []queue
	unchanged := []proposal{{Step: Step{Config: earlier.Config()}}}
	isStock := file.Stock.ExperimentalIn(earlier.Config()) == ""

	stillVerified := !o.HasCheck && earlier.Identity == file.Entry.Identity && earlier.HasEvidence()
	mayBeExperimental := earlier.AllowsExperimental() && file.Guard.Limit == guard.AnyPass
	if stillVerified && (isStock || mayBeExperimental) {
		queues = append(queues, queue{proposals: unchanged, verifiedBy: &earlier})
	}

	sameCompiler := earlier.Compiler == file.Entry.Compiler // another LLVM might reject the pipeline
	switch {
	case len(earlier.Edits) > 0 && EditsPipeline(o.Method) && result.problem == "":
		// Pruning fits the edits to the passes that the file may get.
		queues = append(queues, queue{proposals: []proposal{{Edits: earlier.Edits}}})
	case isStock || plan.restriction == "" && sameCompiler:
		queues = append(queues, queue{proposals: unchanged})
	}
	return queues
}

// permits reports whether edits name only this search's passes or those that any search may use, and nothing denied.
func (o Options) permits(edits config.Edits) bool {
	return !slices.ContainsFunc(edits, func(edit config.Edit) bool {
		if edit.Verb == config.Use {
			return o.Denied.HasOption(edit.What)
		}
		isUsual := slices.Contains(catalog.Wide, catalog.Entry{Pipeline: edit.Pass()})
		return slices.Contains(o.Denied, edit.Pass()) || !isUsual && !hasPass(o.Passes, edit.Pass())
	})
}

// rebuildFirsts takes the first proposal off each queue, prunes it, and builds it with the real tools.
func rebuildFirsts(ctx context.Context, c *campaign.Campaign, queues []*queue) error {
	prunes := make([]pruneInput, len(queues))
	for i, q := range queues {
		prunes[i] = pruneInput{Subject: q.subject, Proposal: q.proposals[0], Used: q.evaluations}
		q.proposals = q.proposals[1:]
	}
	pruned := make([]Candidate, len(queues))
	rebuilds := make([]rebuildInput, len(queues))
	err := campaign.Round(ctx, c, pruneTask, prunes, func(i int, candidate Candidate) error {
		pruned[i] = candidate
		rebuilds[i] = rebuildInput{Builder: queues[i].File.Builder, Config: candidate.Config}
		c.Show(float64(i+1)/float64(len(queues)), "explaining "+queues[i].File.Path)
		return nil
	})
	if err != nil {
		return err
	}
	return campaign.Round(ctx, c, rebuildTask, rebuilds, func(i int, rebuilt rebuildOutput) error {
		queues[i].consider(pruned[i], rebuilt)
		c.Show(float64(i+1)/float64(len(queues)), "rebuilding "+queues[i].File.Path)
		return nil
	})
}

// consider selects a candidate that is safe and smaller than the baseline, and then empties the queue.
func (q *queue) consider(candidate Candidate, rebuilt rebuildOutput) {
	if rebuilt.Crashed && len(q.selection.Crashes) < maxCrashes {
		q.selection.Crashes = append(q.selection.Crashes, candidate.Config)
	}
	candidate.Object = rebuilt.Object
	candidate.Cost = rebuilt.Cost
	if q.verifiedBy != nil {
		candidate.Edits = q.verifiedBy.Edits
		candidate.VerifiedBy = q.verifiedBy
	}
	// Even clang's own pipeline may not be stock, as under -fmerge-functions.
	safe := q.verifiedBy != nil || q.restriction == "" || q.File.Stock.ExperimentalIn(candidate.Config) == ""
	if safe && candidate.Object != "" && candidate.Cost < q.File.Baseline.Cost {
		q.proposals = nil
		q.selection.add(candidate)
	}
}

type rebuildInput struct {
	Builder evaluate.Builder `json:"route"`
	config.Config
}

// Demand implements campaign.Demanding.
func (rebuildInput) Demand() campaign.Demand { return campaign.Demand{Local: true} }

type rebuildOutput struct {
	Object  campaign.Blob `json:"object"` // empty if there is no usable one
	Cost    int           `json:"cost"`
	Crashed bool          `json:"crashed,omitempty"` // only with the real tools, as on debug information
}

var rebuildTask = campaign.NewTask("passes.tune.replay", rebuild)

func rebuild(ctx context.Context, env *campaign.Env, in rebuildInput) (rebuildOutput, error) {
	build, err := in.Builder.Build(ctx, env, in.Config)
	if err != nil || !build.Usable {
		return rebuildOutput{Crashed: build.Crash() != nil}, err
	}
	object, err := env.Put(build.Object.Code)
	return rebuildOutput{Object: object, Cost: build.Object.Cost}, err
}
