package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/fault"
	"github.com/irsift/irsift/internal/passes/launch"
	"github.com/irsift/irsift/internal/worker"
)

// A checker runs the user's command on trial tunings. It works in their build, and so is no unit of work.
type checker struct {
	*run
	checked []*file          // whose objects it makes the build compile again
	ran     map[*file]bool   // as their probes showed
	built   map[*file]string // the way in which the launcher last compiled each
	failed  map[*file]string // why the launcher could not follow the pipeline, in the last run
	stash   stash
	limit   time.Duration
	runs    int
	last    checkRun
}

type checkRun struct {
	passed bool
	ending string // completes a sentence
	output string
	took   time.Duration
}

// A trial has the pipelines to check. Other files get their baseline.
type trial map[*file]string

// newChecker tries the check on the baseline, before time goes into a search, and learns which files it rebuilds.
func (r *run) newChecker(ctx context.Context) (_ *checker, err error) {
	k := &checker{run: r, ran: map[*file]bool{}, built: map[*file]string{}, stash: stash{}, limit: 24 * time.Hour}
	for _, f := range r.files {
		if f.entry.File != "" {
			k.checked = append(k.checked, f)
		}
	}
	defer func() { err = errors.Join(err, k.stash.restore()) }()
	slog.Info("running the check, with the files at plain -Oz")
	if passed, err := k.passes(ctx, nil); err != nil {
		return nil, err
	} else if !passed {
		return nil, fault.Inputf("the check %s before anything is tuned, with the files at plain -Oz and their objects left for it to build:\n%s", k.last.ending, k.last.output)
	}
	k.limit = 10*time.Second + 5*k.last.took.Round(time.Second)
	k.checked = slices.DeleteFunc(k.checked, func(f *file) bool {
		_, rebuilt := k.built[f]
		if !rebuilt {
			f.doubt, err = cmp.Or(f.doubt, notRebuilt), errors.Join(err, k.stash.keepUnchanged(f.objects))
		}
		return !rebuilt
	})
	if clear(k.built); len(k.checked) == 0 {
		slog.Warn("the check compiled no file through the launcher, and so verifies none: it must build with `irsift cc` first, as in --check 'make CC=\"irsift cc clang\" all test'")
	}
	return k, err
}

const notRebuilt = "the check did not rebuild it through the launcher"

// passes runs the check, with the objects gone that are not as the trial wants them.
func (k *checker) passes(ctx context.Context, t trial) (passed bool, err error) {
	dir, err := os.MkdirTemp("", "irsift-")
	if err != nil {
		return false, err
	}
	defer os.RemoveAll(dir)
	tuning, records := filepath.Join(dir, launch.FileName), filepath.Join(dir, "records")
	if err := errors.Join(launch.Write(tuning, k.entries(t)), os.Mkdir(records, 0o777), k.clearStale(t)); err != nil {
		return false, err
	}
	k.runs++
	k.c.Show(0, fmt.Sprintf("run %d of the check", k.runs))
	start := time.Now()
	out, err := worker.Run(ctx, worker.Tool{
		Path: "sh", Args: []string{"-c", "exec >&2\n" + k.Check}, Env: []string{launch.TuningVariable + "=" + tuning, launch.RecordVariable + "=" + records},
	}, worker.Limits{Time: k.limit, Memory: 1 << 62})
	k.last = checkRun{out.Status == 0, fmt.Sprint("exited with status ", out.Status), out.Stderr, time.Since(start)}
	if failure := worker.AsFailure(err); failure != nil {
		k.last.passed, k.last.ending, k.last.output, err = false, failure.Reason, failure.Stderr, nil
	}
	return k.last.passed, errors.Join(err, k.readRecords(records, t))
}

func (k *checker) clearStale(t trial) (err error) {
	for _, f := range k.checked {
		if pipeline, built := k.built[f]; !built || pipeline != t[f] {
			delete(k.built, f)
			for _, object := range f.objects {
				err = errors.Join(err, k.stash.clear(object))
			}
		}
	}
	return err
}

func (k *checker) readRecords(dir string, t trial) error {
	records, err := launch.ReadRecords(dir)
	byFile := map[string][]launch.Record{}
	k.failed = map[*file]string{}
	for _, record := range records {
		byFile[record.File] = append(byFile[record.File], record)
	}
	for _, f := range k.checked {
		for _, record := range byFile[f.entry.File] {
			switch {
			case record.Problem != "" && !record.Failed:
				f.doubt = "in the check, " + record.Problem
			case record.Identity != f.entry.Identity: // another configuration of the file
			case record.Failed:
				k.failed[f] = record.Problem
			default:
				if k.built[f], k.ran[f] = t[f], k.ran[f] || record.Ran(); !slices.Contains(f.objects, record.Output) {
					f.objects = append(f.objects, record.Output)
				}
			}
		}
	}
	return err
}

// verify checks the winners, drops those that fail, and leaves the build with the rest.
// Cut short, it leaves the build to compile again what the check had changed.
func (k *checker) verify(ctx context.Context) (err error) {
	defer func() { err = errors.Join(err, k.stash.restore()) }()
	if len(k.checked) == 0 {
		return nil
	}
	accepted := trial{}
	if err = k.probe(ctx); err == nil {
		err = k.settle(ctx, accepted)
	}
	if errors.Is(err, errFlaky) {
		for _, f := range k.checked {
			f.doubt = err.Error()
		}
		return nil
	} else if err != nil {
		return err
	}
	for f, pipeline := range accepted {
		switch {
		case k.built[f] != pipeline:
			f.doubt = cmp.Or(f.doubt, notRebuilt)
		case !k.ran[f]:
			f.doubt = cmp.Or(f.doubt, "the check compiled it, but never ran it")
		default:
			f.verified = true
		}
	}
	return k.stash.keep(slices.Collect(maps.Keys(k.stash))...)
}

// probe learns which of the tuned files the check runs. On another machine a probe traps. So if the
// check fails with probes, and passes with ones that do nothing, all the files count as run.
func (k *checker) probe(ctx context.Context) error {
	tuned := slices.DeleteFunc(slices.Clone(k.checked), func(f *file) bool { return !f.tuned() })
	passesWith := func(probe string) (bool, error) {
		t := trial{}
		for _, f := range tuned {
			t[f] = probe
		}
		return k.passes(ctx, t)
	}
	if len(tuned) == 0 {
		return nil
	}
	if passed, err := passesWith(launch.Probe); passed || err != nil {
		return err
	}
	trapped, err := passesWith(launch.IdleProbe)
	for _, f := range tuned {
		if k.ran[f] = k.ran[f] || trapped; !k.ran[f] {
			f.doubt = "the check fails with the probes that would show whether it runs the file"
		}
	}
	return err
}

// settle accepts or drops each winner, and ends with a run of those accepted.
func (k *checker) settle(ctx context.Context, accepted trial) error {
	for {
		open := slices.DeleteFunc(slices.Clone(k.checked), func(f *file) bool { return !f.tuned() || accepted[f] != "" })
		if len(open) == 0 {
			break
		}
		if err := k.bisect(ctx, accepted, open); err != nil {
			return err
		}
	}
	if k.holds(accepted) {
		return nil
	}
	return k.mustPass(ctx, accepted)
}

// holds reports whether the last run passed, and was of this trial.
func (k *checker) holds(t trial) bool {
	return k.last.passed && !slices.ContainsFunc(k.checked, func(f *file) bool {
		pipeline, built := k.built[f]
		return !built || pipeline != t[f]
	})
}

var (
	errFlaky    = errors.New("the check does not give the same result in every run")
	errUnproven = errors.New("the check failed with it, but not in every run")
)

func (k *checker) mustPass(ctx context.Context, t trial) error {
	passed, err := k.passes(ctx, t)
	if err == nil && !passed {
		return errFlaky
	}
	return err
}

// bisect adds to the accepted trial those of the suspects with which it still passes.
func (k *checker) bisect(ctx context.Context, accepted trial, suspects []*file) error {
	for _, f := range suspects {
		accepted[f] = f.winners[0].Pipeline
	}
	if passed, err := k.passes(ctx, accepted); passed || err != nil {
		for _, f := range suspects {
			if why, failed := k.failed[f]; failed { // as under -Werror -Wframe-larger-than
				delete(accepted, f)
				f.dropWinner()
				k.c.Skip("a pipeline for "+f.path, "in the check, "+why)
			}
		}
		return err
	}
	for _, f := range suspects {
		delete(accepted, f)
	}
	if len(suspects) == 1 {
		return k.convict(ctx, accepted, suspects[0])
	}
	if err := k.bisect(ctx, accepted, suspects[:len(suspects)/2]); err != nil {
		return err
	}
	return k.bisect(ctx, accepted, suspects[len(suspects)/2:])
}

// convict reports a file's winner, once the check has passed without it and failed with it by turns.
// It does so again with the reduced pipeline, which a check that fails by chance would hardly bear out.
func (k *checker) convict(ctx context.Context, accepted trial, f *file) error {
	fails := func(pipeline string, _ []byte) (bool, error) {
		accepted[f] = pipeline
		defer delete(accepted, f)
		passed, err := k.passes(ctx, accepted)
		return !passed, err
	}
	confirm := func(pipeline string) error {
		for range 2 {
			if err := k.mustPass(ctx, accepted); err != nil {
				return err
			}
			if failed, err := fails(pipeline, nil); err != nil || !failed {
				return cmp.Or(err, errUnproven)
			}
		}
		return nil
	}
	var guilty culprit
	failing := f.winners[0].Pipeline
	err := confirm(failing)
	if err == nil {
		env := &campaign.Env{Session: k.c.Host.NewSession(), Blobs: k.c.Blobs()}
		defer env.Close()
		guilty, err = f.route.narrow(failing, f.route.misbehaves(ctx, env, reductionRuns(k.last.took), fails))
	}
	if err == nil {
		err = confirm(guilty.Pipeline)
	}
	if errors.Is(err, errUnproven) { // an uninitialised value looks like this, and so does a flaky test
		f.dropWinner()
		k.c.Skip("a pipeline for "+f.path, err.Error())
		return nil
	} else if err != nil {
		return err
	}
	f.dropWinner()
	return k.reportMiscompile(f, guilty, "fails the check, which "+k.last.ending, "", []campaign.File{{Name: "check.out", Content: []byte(k.last.output)}})
}
