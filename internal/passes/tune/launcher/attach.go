package launcher

// This file compiles a file that may become part of a tuned image. Its object is what its own command gives, and so is
// right in any link. The bitcode that a tuned link starts from is attached to that.

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/command"
	"github.com/irsift/irsift/internal/passes/tune/compile"
	"github.com/irsift/irsift/internal/passes/tune/image/link"
	"github.com/irsift/irsift/internal/worker"
)

// compileForImage returns the compiler's exit status.
func compileForImage(ctx context.Context, args []string, line command.Line, tuning Tuning) (status int, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	wanted := isRecording() || slices.ContainsFunc(tuning.Images, func(i Image) bool { return i.Level == line.Level })
	attachment := make(chan link.Attachment, 1)
	line.Dir = files.Canonical(".")
	go func() {
		if wanted {
			attachment <- Attachment(ctx, line)
		} else {
			attachment <- link.Attachment{Line: line}
		}
	}()

	status, handled, err := compileFile(ctx, line, tuning)
	if err == nil && !handled {
		status, err = runForUser(ctx, args[0], args[1:]...)
	}
	if err != nil || status != 0 {
		return status, err
	}
	return 0, errors.Join(attach(Output(line), <-attachment), noteCompiled(line.Source))
}

// Attachment returns that of a line. If clang gives no bitcode, a link keeps the file as it is.
func Attachment(ctx context.Context, line command.Line) link.Attachment {
	a := link.Attachment{Line: line}
	if clang, out, err := runFrontend(ctx, line); err == nil && out.Status == 0 {
		a.Compiler = clang.Version
		a.Target = clang.Target
		a.ClangDir = clang.Dir
		a.Bitcode = out.Stdout
	}
	return a
}

// runFrontend has clang write the line's unoptimised bitcode to stdout, and nothing else anywhere.
func runFrontend(ctx context.Context, line command.Line) (Clang, worker.Output, error) {
	flags := slices.DeleteFunc(slices.Clone(line.Flags), func(flag string) bool {
		return command.SideOutput().MatchString(flag) || command.NeedsLTO(flag)
	})
	// The driver would take a precompiled header in place of the one named, and that holds for only one -O level.
	for i := len(flags) - 2; i >= 0; i-- {
		if flags[i] == "-include" && (i == 0 || flags[i-1] != "-Xclang") {
			flags = slices.Replace(flags, i, i+1, "-Xclang", "-include", "-Xclang")
		}
	}
	quiet := []string{"-w", "-Qunused-arguments"}
	return runVerbose(ctx, line, slices.Concat(flags, quiet, compile.FrontendFlags, operands(line, "-"))...)
}

func attach(output string, a link.Attachment) error {
	if info, err := os.Stat(output); output == "-" || err != nil || !info.Mode().IsRegular() {
		return nil //nolint:nilerr // such as /dev/null, which will not be linked
	}
	object, err := os.ReadFile(output)
	if err != nil {
		return err
	}
	object, err = link.Attach(object, a)
	if err != nil {
		return err
	}
	return files.Write(output, object)
}
