package image

// This file leads from a recorded build to a Job.

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/command"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
	"github.com/irsift/irsift/internal/passes/tune/guard"
	"github.com/irsift/irsift/internal/passes/tune/image/link"
	"github.com/irsift/irsift/internal/passes/tune/image/lto"
	"github.com/irsift/irsift/internal/passes/tune/image/search"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/passes/tune/verify"
	"github.com/irsift/irsift/internal/toolchain"
)

// Options are what the user has asked for.
type Options struct {
	Build     verify.Build
	Objective evaluate.Objective
	Budget    int
	Exclude   []string
	Deny      catalog.Denied
	Output    string
	Earlier   launcher.Tuning // what Output has
}

// A Request is options, and a recording of their build.
type Request struct {
	Options
	recording verify.Recording
	typical   *link.Attachment // of the compiler and level that most of the image's files have
}

// Record runs the user's build.
func (o Options) Record(ctx context.Context) (r Request, err error) {
	slog.Info("running the build, to record it")
	r.Options = o
	r.recording, err = o.Build.Record(ctx)
	if err != nil {
		return r, err
	}
	r.typical = typicalAttachment(r.recording.Link)
	switch {
	case r.typical == nil:
		return r, errs.Inputf("the build links %s through the launcher, but compiles none of its files through it. "+
			"It must build from clean, as make -B does, with the launcher before each compiler", o.Build.Image)
	case r.isForeign():
		return r, nil
	case r.earlierImage() != nil && r.earlierImage().Verified && o.Build.Check == "":
		return r, errs.Inputf("%s has a verified tuning of %s, which an untested one must not replace; "+
			"give --check, or another --output", o.Output, o.Build.Image)
	}
	return r, r.recording.Link.CheckLinker()
}

func typicalAttachment(l *link.Link) (typical *link.Attachment) {
	counts := map[[3]string]int{}
	most := 0
	for _, object := range l.Objects() {
		if a := object.Attachment; a != nil {
			key := [3]string{a.Compiler, a.Target, a.Line.Level}
			counts[key]++
			if counts[key] > most {
				most = counts[key]
				typical = a
			}
		}
	}
	return typical
}

// earlierImage returns the entry that the result will replace, or nil.
func (r Request) earlierImage() *launcher.Image {
	next := launcher.Image{File: r.recording.Output}
	next.Target = r.typical.Target
	next.Level = r.typical.Line.Level
	if i := slices.IndexFunc(r.Earlier.Images, next.Replaces); i >= 0 {
		return &r.Earlier.Images[i]
	}
	return nil
}

// isForeign reports whether the project's compiler is no clang.
func (r Request) isForeign() bool {
	return r.typical.Compiler == "" && !strings.Contains(filepath.Base(r.typical.Line.Compiler), "clang")
}

// ProjectLLVM returns the prefix of the build's clang, or "".
func (r Request) ProjectLLVM() string {
	if r.typical.ClangDir == "" {
		return ""
	}
	return filepath.Dir(r.typical.ClangDir)
}

// oldestLLVM is the first whose gate names the code generator's passes as catalog.Option does.
const oldestLLVM = 22

// Load merges the image's files into one program. The passes are those that a search may use.
func (r Request) Load(ctx context.Context, host *toolchain.Host, jobs int, passes []catalog.Tunable) (*Job, error) {
	if host.Major() < oldestLLVM {
		return nil, errs.Inputf("tuning an image needs LLVM %d or later, and this is %v", oldestLLVM, host.Install)
	}
	j := &Job{Request: r, jobs: jobs, link: r.recording.Link, passes: passes}
	if r.isForeign() {
		if err := j.translate(ctx, host); err != nil {
			return nil, err
		}
	} else if prefix := r.ProjectLLVM(); prefix != "" && files.Canonical(prefix) != files.Canonical(host.Prefix) {
		return nil, errs.Inputf("the build compiles with the LLVM in %s, so no other can tune it", prefix)
	}
	j.selection = link.Selection{
		Compiler: j.typical.Compiler,
		Target:   j.typical.Target,
		Level:    j.typical.Line.Level,
		Exclude:  r.Exclude,
	}
	if earlier := j.earlierImage(); earlier != nil && len(r.Exclude) == 0 {
		j.selection.Exclude = earlier.Exclude
	}
	session := host.NewSession()
	defer session.Close()
	if err := j.merge(ctx, session); err != nil {
		return nil, err
	}
	for _, pattern := range r.Exclude {
		if !slices.ContainsFunc(j.merged.Inspected, func(m lto.Module) bool { return link.Matches(pattern, m) }) {
			return nil, errs.Inputf("--exclude %s matches no file or function that would be tuned", pattern)
		}
	}
	return j, j.loadSpace(ctx, host)
}

// merge makes the program of the files that the selection takes.
func (j *Job) merge(ctx context.Context, session *toolchain.Session) (err error) {
	j.merged, err = j.link.Merge(ctx, session, j.selection)
	if errors.Is(err, link.ErrNothingToMerge) {
		var reasons strings.Builder
		for _, file := range j.merged.KeptOut {
			fmt.Fprintf(&reasons, "\n  %s: %s", files.Near(file.File), file.Reason)
		}
		return errs.Inputf("%w:%s", err, reasons.String())
	}
	if failure, failed := errors.AsType[*link.Failure](err); failed {
		return errs.Inputf("the files of %s cannot be optimised together, since %w", j.Build.Image, failure)
	}
	return err
}

func (j *Job) loadSpace(ctx context.Context, host *toolchain.Host) error {
	line := j.typical.Line
	flags := append(command.MachineFlags(line.Flags), "--target="+j.typical.Target, "-Qunused-arguments")
	base, err := host.Pipeline(ctx, line.Language, append(flags, "-Oz")...)
	if err != nil {
		return err
	}
	stock, err := guard.CachedStock(ctx, host, line.Language, flags)
	if err != nil {
		return err
	}
	isDenied := func(o catalog.Option) bool { return j.Deny.HasOption(o.Flag) }
	options := slices.DeleteFunc(catalog.OptionsFor(j.merged.Triple), isDenied)
	j.space, err = search.NewSpace(j.Deny.Pipeline(base), j.passes, stock, options)
	if err == nil && slices.Contains(j.Deny, "loop-reduce") { // which the code generator runs
		j.space.Require(catalog.DisableLSR)
	}
	return err
}
