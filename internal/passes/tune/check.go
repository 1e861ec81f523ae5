package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/worker"
)

// A checker runs the user's command on trial tunings. It works in their build, and so is no unit of work.
type checker struct {
	*run
	checked []*file                 // whose objects it makes the build compile again
	built   map[*file]variant       // the way in which the launcher last compiled each
	marks   map[*file]functionMarks // of the last run
	failed  map[*file]string        // why the launcher could not follow the pipeline, in the last run
	stash   *stash
	limit   time.Duration
	runs    int

	last, lastFailure, lastPass checkRun
}

type checkRun struct {
	passed bool
	ending string // completes a sentence
	output string
	took   time.Duration
}

// A trial says how to compile some files. The others get their baseline, which is the zero variant.
type trial map[*file]variant

// A variant is a pipeline or a probe.
type variant struct {
	pipeline string
	probe    launcher.Probe
}

func (r *run) newChecker() (_ *checker, err error) {
	k := &checker{run: r, built: map[*file]variant{}, limit: 24 * time.Hour}
	for _, f := range r.files {
		if f.entry.File != "" {
			k.checked = append(k.checked, f)
		}
	}
	k.stash, err = newStash()
	return k, err
}

// start tries the check before time goes into a search, and learns which files it rebuilds and runs.
func (k *checker) start(ctx context.Context) (err error) {
	slog.Info("running the check, with the files at plain -Oz")
	if passed, err := k.passes(ctx, nil); err != nil {
		return err
	} else if !passed {
		return errs.Inputf("the check %s before anything is tuned, with the files at plain -Oz "+
			"and their objects left for it to build:\n%s", k.last.ending, k.last.output)
	}
	k.limit = 10*time.Second + 5*k.last.took.Round(time.Second)
	k.checked = nil
	for _, f := range k.files {
		if _, rebuilt := k.built[f]; rebuilt {
			k.checked = append(k.checked, f)
			continue
		}
		f.doubt = cmp.Or(f.doubt, notRebuilt)
		for _, object := range f.objects {
			if err := k.stash.keepUnchanged(object); err != nil {
				return err
			}
		}
	}
	if len(k.checked) == 0 {
		return k.verifiedNothing(k.files)
	}
	if err := k.measureCoverage(ctx); err != nil {
		return err
	}
	clear(k.built)
	return k.stash.restore() // the user may build during the search
}

const notRebuilt = "the check did not rebuild it through the launcher"

// verifiedNothing is the error of a check that passes, but says nothing about any of these files.
func (k *checker) verifiedNothing(files []*file) error {
	const most = 5
	var reasons strings.Builder
	for _, f := range files[:min(most, len(files))] {
		fmt.Fprintf(&reasons, "  %s: %s\n", f.path, f.doubt)
	}
	if len(files) > most {
		fmt.Fprintf(&reasons, "  and %d more\n", len(files)-most)
	}
	return errs.Inputf("the check verifies nothing, so no tuning is written:\n%s"+
		"It must build with `irsift cc`, and then run that code, as in --check 'make CC=\"irsift cc clang\" all test'. "+
		"Its output:\n%s", reasons.String(), k.lastPass.output)
}

// unreliable is the error of a check that has both passed and failed with the same code.
func (k *checker) unreliable() error {
	return errs.Inputf("the check does not give the same result in every run, so no tuning is written. "+
		"When it last failed, it %s:\n%s", k.lastFailure.ending, k.lastFailure.output)
}

// passes runs the check, with the objects gone that are not as the trial wants them.
func (k *checker) passes(ctx context.Context, t trial) (passed bool, err error) {
	dir, err := os.MkdirTemp("", "irsift-")
	if err != nil {
		return false, err
	}
	defer os.RemoveAll(dir)
	tuning := filepath.Join(dir, launcher.FileName)
	records := filepath.Join(dir, "records")
	if err := errors.Join(k.writeTuning(tuning, t), os.Mkdir(records, 0o777), k.clearStale(t)); err != nil {
		return false, err
	}
	for f := range t {
		k.stash.sweeper.watchSource(f.entry.File)
	}
	k.runs++
	k.c.Show(0, fmt.Sprintf("run %d of the check", k.runs))
	start := time.Now()
	out, err := worker.Run(ctx, worker.Tool{Path: "sh", Args: []string{"-c", "exec >&2\n" + k.Check}, Env: []string{
		launcher.TuningVariable + "=" + tuning,
		launcher.RecordVariable + "=" + records,
		launcher.ObjectVariable + "=" + k.stash.folder,
		"CCACHE_DISABLE=1", // or it would keep the objects of trials, and answer in place of the launcher
	}}, worker.Limits{Time: k.limit, Memory: 1 << 62})
	k.last = checkRun{out.Status == 0, fmt.Sprint("exited with status ", out.Status), out.Stderr, time.Since(start)}
	if failure := worker.AsFailure(err); failure != nil {
		k.last.passed = false
		k.last.ending = failure.Reason
		k.last.output = failure.Stderr
		err = nil
	}
	if k.last.passed {
		k.lastPass = k.last
	} else {
		k.lastFailure = k.last
	}
	return k.last.passed, errors.Join(err, k.readRecords(records, t))
}

func (k *checker) writeTuning(path string, t trial) error {
	var entries []launcher.Entry
	for _, f := range k.files {
		if f.entry.File == "" {
			continue
		}
		e := f.entryWith(t[f].pipeline)
		if slices.Contains(k.checked, f) {
			e.Trial = &launcher.Trial{Probe: t[f].probe}
			e.OwnFlags = e.OwnFlags && t[f].probe == ""
		}
		entries = append(entries, e)
	}
	return launcher.Write(path, launcher.Merge(k.Earlier, entries))
}

func (k *checker) clearStale(t trial) (err error) {
	for _, f := range k.checked {
		if v, built := k.built[f]; !built || v != t[f] {
			delete(k.built, f)
			for _, object := range f.objects {
				err = errors.Join(err, k.stash.clear(object))
			}
		}
	}
	return err
}

func (k *checker) readRecords(dir string, t trial) error {
	records, err := launcher.ReadRecords(dir)
	byFile := map[string][]launcher.Record{}
	k.failed, k.marks = map[*file]string{}, map[*file]functionMarks{}
	for _, record := range records {
		byFile[record.File] = append(byFile[record.File], record)
	}
	for _, f := range k.checked {
		for _, record := range byFile[f.entry.File] {
			switch {
			case record.Problem != "" && !record.Failed:
				f.doubt = "in the check, " + record.Problem
			case record.Identity != f.entry.Identity || record.Level != f.entry.Level: // another configuration
			case record.Failed:
				k.failed[f] = record.Problem
			default:
				k.built[f] = t[f]
				k.marks[f] = functionMarks{record.Marks.Functions, append(k.marks[f].entered, record.Marks.Entered()...)}
				k.stash.note(record.Output, true)
				if !slices.Contains(f.objects, record.Output) {
					f.objects = append(f.objects, record.Output)
				}
			}
		}
	}
	return err
}

// verify checks the winners, and drops those that fail.
func (k *checker) verify(ctx context.Context) error {
	accepted := trial{}
	if err := k.settle(ctx, accepted); err != nil {
		return err
	}
	for f, v := range accepted {
		if k.built[f] != v {
			f.doubt = notRebuilt
		}
		f.verified = k.built[f] == v && f.executed != ""
	}
	tuned := slices.DeleteFunc(slices.Clone(k.files), func(f *file) bool { return !f.tuned() })
	hadEffect := slices.ContainsFunc(k.files, func(f *file) bool { return f.verified || f.dropped })
	if len(tuned) > 0 && !hadEffect {
		return k.verifiedNothing(tuned)
	}
	for _, f := range tuned {
		k.dropUntested(f)
	}
	return nil
}

// keepObjects leaves the build with those objects of the last run that are as the tuning has them.
func (k *checker) keepObjects() (err error) {
	vetted := true
	for _, f := range k.checked {
		if v, built := k.built[f]; !built || v != (variant{pipeline: f.pipeline()}) {
			vetted = false
			continue
		}
		for _, object := range f.objects {
			err = errors.Join(err, k.stash.keep(object))
		}
	}
	if vetted {
		k.stash.sweeper.vetted()
	}
	return err
}

// settle accepts or drops each winner, and ends with a run of those accepted.
func (k *checker) settle(ctx context.Context, accepted trial) error {
	for {
		open := slices.DeleteFunc(slices.Clone(k.checked), func(f *file) bool {
			return !f.tuned() || accepted[f].pipeline != ""
		})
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
		v, built := k.built[f]
		return !built || v != t[f]
	})
}

var errUnproven = errors.New("the check failed with it, but not in every run")

func (k *checker) mustPass(ctx context.Context, t trial) error {
	passed, err := k.passes(ctx, t)
	if err == nil && !passed {
		return k.unreliable()
	}
	return err
}

// bisect adds to the accepted trial those of the suspects with which it still passes.
func (k *checker) bisect(ctx context.Context, accepted trial, suspects []*file) error {
	for _, f := range suspects {
		accepted[f] = variant{pipeline: f.winners[0].Pipeline}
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
		accepted[f] = variant{pipeline: pipeline}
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
