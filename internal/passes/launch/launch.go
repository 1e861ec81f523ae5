package launch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/command"
)

// Launch compiles a file as it was tuned, and returns the compiler's exit status.
// If it did not handle the command, the caller must run that as it is.
func Launch(ctx context.Context, args []string) (status int, handled bool, err error) {
	line, notOurs := command.Parse("", args)
	if errors.Is(notOurs, command.ErrNotOneFile) {
		return 0, false, warnOfTunedSources(args, line.Level)
	} else if notOurs != nil {
		return 0, false, nil //nolint:nilerr // it preprocesses, say, or assembles
	}
	file := files.Canonical(line.Source)
	entries, err := entriesFor(file, line.Level)
	var entry Entry
	if len(entries) > 0 {
		var mark string
		if entry, status, err = apply(ctx, line, entries); err == nil && status == 0 && isProbe(entry.Pipeline) {
			mark, status, err = compileProbe(ctx, line, entry.Pipeline)
		}
		if err == nil && status == 0 {
			return 0, !entry.OwnFlags, record(Record{File: file, Identity: entry.Identity, Output: files.Canonical(Output(line)), Mark: mark})
		}
	}
	if err == nil || ctx.Err() != nil {
		return status, status != 0, ctx.Err()
	}
	return 0, false, decline(line.Source, entry.Identity, err)
}

// decline tells the user, and a check, that a source is not compiled as it was tuned.
func decline(source string, id Identity, why error) error {
	if !errors.Is(why, errBrokenSource) { // clang is about to say so
		fmt.Fprintf(os.Stderr, "irsift: warning: %s is compiled without tuning: %v\n", source, why)
	}
	return record(Record{File: files.Canonical(source), Identity: id, Problem: why.Error(), Failed: errors.Is(why, errToolFailed)})
}

// warnOfTunedSources is for a command that compiles and links in one, in which a tuning would be lost unnoticed.
func warnOfTunedSources(args []string, level string) (err error) {
	for _, arg := range args {
		if slices.Contains(command.Sources, filepath.Ext(arg)) {
			if entries, _ := entriesFor(files.Canonical(arg), level); len(entries) > 0 {
				err = errors.Join(err, decline(arg, Identity{}, errors.New("only a command that compiles one file with -c can be tuned")))
			}
		}
	}
	return err
}

func entriesFor(file, level string) ([]Entry, error) {
	path := Find(file)
	if path == "" {
		return nil, nil
	}
	entries, err := Read(path)
	if err != nil {
		return nil, err
	}
	forDebugging := level == "" || level == "-O0" || level == "-Og"
	return slices.DeleteFunc(entries, func(e Entry) bool { return e.File != file || forDebugging && e.Level != level }), nil
}

// apply follows the entry that fits the line. The error says why none does.
func apply(ctx context.Context, line command.Line, entries []Entry) (entry Entry, status int, err error) {
	id, clang, err := Identify(ctx, line)
	if err != nil {
		return entry, 0, err
	}
	i := slices.IndexFunc(entries, func(e Entry) bool { return e.Identity == id })
	if i < 0 {
		agreeing := func(e Entry) int { _, parts := id.mismatch(e.Identity); return parts }
		why, _ := id.mismatch(slices.MaxFunc(entries, func(a, b Entry) int { return agreeing(a) - agreeing(b) }).Identity)
		return entry, 0, errors.New(why)
	}
	switch entry = entries[i]; {
	case entry.OwnFlags:
	case entry.Pipeline == "" || isProbe(entry.Pipeline):
		status, err = compile(ctx, line, Output(line), "-Oz", "-c")
	default:
		status, err = followRoute(ctx, line, filepath.Join(clang.Dir, "opt"), entry.Pipeline)
	}
	return entry, status, err
}

// compile runs clang on the source. Its diagnostics go straight to the user, in colour if they would be.
func compile(ctx context.Context, line command.Line, output string, flags ...string) (status int, err error) {
	operands := []string{"-x", line.Language, files.Input{Path: line.Source}.Operand(), "-o", output}
	clang := exec.CommandContext(ctx, line.Compiler, slices.Concat(line.Flags, dependencyFlags(line), flags, operands)...)
	clang.Stdout, clang.Stderr = os.Stdout, os.Stderr
	err = clang.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return exit.ExitCode(), nil
	}
	return 0, err
}

var errToolFailed = errors.New("failed")

func followRoute(ctx context.Context, line command.Line, opt, pipeline string) (status int, err error) {
	dir, err := os.MkdirTemp("", "irsift-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	before, after := filepath.Join(dir, "a.bc"), filepath.Join(dir, "b.bc")
	if status, err = compile(ctx, line, before, FrontFlags...); status != 0 || err != nil {
		return status, err
	}
	for _, step := range [][]string{
		{opt, "-passes=" + pipeline, before, "-o", after},
		slices.Concat([]string{line.Compiler}, line.Flags, BackFlags, []string{after, "-o", Output(line)}),
	} {
		var diagnostics bytes.Buffer
		tool := exec.CommandContext(ctx, step[0], step[1:]...)
		tool.Stdout, tool.Stderr = os.Stdout, &diagnostics
		if err := tool.Run(); err != nil { // plain clang will say it better, if the source is at fault
			first, _, _ := strings.Cut(diagnostics.String(), "\n")
			return 0, fmt.Errorf("%s %w: %w %s", filepath.Base(step[0]), errToolFailed, err, first)
		}
		os.Stderr.Write(diagnostics.Bytes())
	}
	return 0, nil
}
