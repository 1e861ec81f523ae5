// Package launcher is `irsift cc`: a compiler launcher, like ccache, that compiles each file as a tuning says.
// It also reads and writes tunings.
//
// An entry applies only to the very compilation that was tuned: the same text, flags, target and compiler. For any
// other the launcher falls back on plain -Oz, or on the command as it is.
//
// For an image, the launcher attaches bitcode to each object, and does the work when the build links: see package link.
package launcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/command"
	"github.com/irsift/irsift/internal/passes/tune/image/link"
)

// Launch compiles a file as it was tuned, and returns the compiler's exit status.
// If it did not handle the command, the caller must run that as it is.
func Launch(ctx context.Context, args []string) (status int, handled bool, err error) {
	if line, ok := ccachePreprocessing(args); ok {
		status, err = preprocessForCcache(ctx, args, line)
		return status, true, err
	}
	if link.IsLinker(args[0]) {
		return linkImage(ctx, args)
	}
	line, err := command.Parse("", args)
	if errors.Is(err, command.ErrNotOneFile) {
		return launchLink(ctx, args, line.Level)
	}
	if err != nil {
		return 0, false, nil //nolint:nilerr // it preprocesses, say, or assembles
	}
	return launchCompile(ctx, args, line)
}

func launchCompile(ctx context.Context, args []string, line command.Line) (status int, handled bool, err error) {
	tuning, err := tuningFor(line.Source)
	if err != nil {
		return 0, false, warnUntuned(line.Source, Entry{}, err)
	}
	if len(tuning.Images) == 0 && !isRecording() {
		return compileFile(ctx, line, tuning)
	}
	status, err = compileForImage(ctx, args, line, tuning)
	return status, true, err
}

// compileFile applies the file's own entry, if it has one.
func compileFile(ctx context.Context, line command.Line, tuning Tuning) (status int, handled bool, err error) {
	entries, err := tuning.entriesFor(files.Canonical(line.Source), line.Level)
	c := compilation{line: line}
	if len(entries) > 0 {
		status, handled, err = c.apply(ctx, entries)
	}
	if err == nil || ctx.Err() != nil {
		return status, handled, ctx.Err()
	}
	return 0, false, warnUntuned(line.Source, c.entry, err)
}

// warnUntuned tells the user, and a check, that a source is compiled as its command says.
func warnUntuned(source string, entry Entry, why error) error {
	if !errors.Is(why, errBrokenSource) { // clang is about to say so
		fmt.Fprintf(os.Stderr, "irsift: warning: %s is compiled without tuning: %v\n", source, why)
	}
	return writeRecord(Record{
		File:     files.Canonical(source),
		Identity: entry.Identity,
		Level:    entry.Level,
		Problem:  why.Error(),
		Failed:   errors.Is(why, errToolFailed),
	})
}

// warnBaseline tells them that it gets plain -Oz in place of its entry's pipeline.
func warnBaseline(source, why string) error {
	fmt.Fprintf(os.Stderr, "irsift: warning: %s is compiled with plain -Oz until it is tuned again: %s\n", source, why)
	return writeRecord(Record{File: files.Canonical(source), Problem: why})
}

// warnOfTunedSources is for a command that compiles and links in one, in which a tuning would be lost unnoticed.
func warnOfTunedSources(args []string, level string) (err error) {
	why := errors.New("only a command that compiles one file with -c can be tuned")
	for _, arg := range args {
		if !slices.Contains(command.Sources, filepath.Ext(arg)) {
			continue
		}
		tuning, _ := tuningFor(arg)
		if entries, _ := tuning.entriesFor(files.Canonical(arg), level); len(entries) > 0 {
			err = errors.Join(err, warnUntuned(arg, Entry{}, why))
		}
	}
	return err
}

// tuningFor returns the tuning that applies to a source, or an empty one.
func tuningFor(source string) (Tuning, error) {
	source = files.Canonical(source)
	path := find(source, "")
	if path == "" {
		return Tuning{}, nil
	}
	text, err := files.Input{Path: path}.Read()
	if err != nil || leavesOut(text, source) {
		return Tuning{}, err
	}
	return decode(path, text)
}

// entriesFor returns a file's entries for one -O level. If it has only others, the error says so.
func (t Tuning) entriesFor(file, level string) ([]Entry, error) {
	entries := slices.Clone(t.Units)
	inCheck := os.Getenv(RecordVariable) != ""
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.File != file || e.Trial != nil && !inCheck })
	atLevel := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return !e.AppliesAt(level) })
	if len(atLevel) > 0 || len(entries) == 0 || isForDebugging(level) && !inCheck {
		return atLevel, nil
	}
	return nil, otherLevel(entries[0].Level, level)
}

func otherLevel(tuned, level string) error {
	const none = "no -O flag"
	return fmt.Errorf("it was tuned under %s, and this command has %s", cmp.Or(tuned, none), cmp.Or(level, none))
}

func isForDebugging(level string) bool { return level == "" || level == "-O0" || level == "-Og" }

// apply follows the entry that fits the line. The error says why none does.
func (c *compilation) apply(ctx context.Context, entries []Entry) (status int, handled bool, err error) {
	id, clang, err := Identify(ctx, c.line)
	if err != nil {
		return 0, false, err
	}
	i := slices.IndexFunc(entries, func(e Entry) bool { return e.Identity == id })
	if i < 0 {
		return c.withoutEntry(ctx, id, entries)
	}
	c.entry = entries[i]
	c.clang = clang
	handled = !c.entry.OwnFlags
	if handled {
		status, err = c.run(ctx)
		if status != 0 || err != nil {
			return status, true, err
		}
	}
	record := Record{File: c.entry.File, Identity: id, Level: c.entry.Level, Output: ObjectPath(c.line), Marks: c.marks}
	return 0, handled, writeRecord(record)
}

// withoutEntry gives a file whose text alone has changed the baseline, so that it loses only what the pipeline saved.
func (c *compilation) withoutEntry(
	ctx context.Context, id Identity, entries []Entry,
) (status int, handled bool, err error) {
	why := id.closestMismatch(entries)
	onlyTextChanged := slices.ContainsFunc(entries, func(e Entry) bool {
		e.Source = id.Source
		return e.Identity == id && e.Macros == command.MacroFlags(c.line.Flags) && !e.OwnFlags && e.Trial == nil
	})
	if !onlyTextChanged {
		return 0, false, errors.New(why)
	}
	if err := warnBaseline(c.line.Source, why); err != nil {
		return 0, false, err
	}
	status, err = c.atLevel(ctx, "-Oz")
	return status, true, err
}
