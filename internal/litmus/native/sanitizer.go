package native

// ThreadSanitizer cannot be loaded into the JIT, so this file has clang link a program into an executable.

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// SanitizedVariant names the samples of Sanitize.
const SanitizedVariant = "tsan"

// Sanitized is what a program did under ThreadSanitizer.
type Sanitized struct {
	Outcomes oracle.Histogram
	// Reports decide nothing: ThreadSanitizer does not know that a flush orders accesses.
	Reports string
}

var instrument = toolchain.Define("litmus.sanitize", func(ir []byte) (text []byte, err error) {
	// Executions that overlapped would hide libomp's barriers from the sanitizer.
	_, err = withHarness(ir, alone, func(h harness) error {
		for _, fn := range h.module.Functions() {
			if !fn.IsDeclaration() {
				h.AddAttribute(fn, "sanitize_thread")
			}
		}
		h.module.Function("main").SetName("irsift_main")
		text = []byte(h.module.String())
		return nil
	})
	return text, err
})

// Sanitize runs the batch as an executable built from the IR with ThreadSanitizer, whose
// timing is unlike any variant's. If that cannot be built or run, the error is bad input.
func Sanitize(ctx context.Context, session *toolchain.Session, ir []byte, batch Batch) (_ Sanitized, err error) {
	dir, err := os.MkdirTemp("", "irsift-")
	if err != nil {
		return Sanitized{}, err
	}
	defer func() {
		if worker.AsFailure(err) != nil {
			err = errs.Inputf("it %s", err.Error())
		}
		err = errors.Join(err, os.RemoveAll(dir))
	}()
	executable := filepath.Join(dir, "program")
	if err := buildSanitized(ctx, session, ir, executable); err != nil {
		return Sanitized{}, err
	}
	// Archer tells the sanitizer what libomp orders.
	archer := filepath.Join(filepath.Dir(session.Path(toolchain.LibOMP)), "libarcher.so")
	width := batch.Code.Width
	// These are the arguments of irsift_run.
	numbers := fmt.Sprintln(batch.Team, batch.Seed, min(batch.Executions, chunk), int64(batch.budget()), width)
	tool := worker.Tool{
		Path: executable,
		Args: strings.Fields(numbers),
		Env: []string{
			"TSAN_OPTIONS=exitcode=0 ignore_noninstrumented_modules=1 atexit_sleep_ms=0",
			"OMP_TOOL_LIBRARIES=" + archer,
		},
	}
	out, err := worker.Run(ctx, tool, worker.Limits{Time: batch.budget() + batch.Timeout})
	if err != nil {
		return Sanitized{}, err
	}
	values := make([]int64, len(out.Stdout)/8)
	_, err = binary.Decode(out.Stdout, binary.NativeEndian, values)
	if err != nil || out.Status != 0 || len(out.Stdout)%(8*width) != 0 {
		return Sanitized{}, errs.Inputf("it ended with status %d: %s", out.Status, strings.TrimSpace(out.Stderr))
	}
	var tally oracle.Tally
	tally.AddEach(values, width)
	return Sanitized{Outcomes: tally.Histogram(), Reports: out.Stderr}, nil
}

func buildSanitized(ctx context.Context, session *toolchain.Session, ir []byte, executable string) error {
	support, err := session.BuildRuntime(ctx, []fs.FS{runtimeSources}, "runtime/sanitized.c")
	if err != nil {
		return err
	}
	if err := os.WriteFile(executable+".o", support, 0o600); err != nil {
		return err
	}
	ir, err = instrument.Call(ctx, session, ir, compileLimit)
	if err != nil {
		return err
	}
	libomp := session.Path(toolchain.LibOMP)
	out, err := session.Run(ctx, toolchain.Clang, ir, "-fsanitize=thread", "-w", executable+".o", libomp, "-lm",
		"-Xlinker", "-rpath", "-Xlinker", filepath.Dir(libomp), "-o", executable, "-x", "ir", "-")
	if err == nil && out.Status != 0 {
		reason, _, _ := strings.Cut(out.Stderr, "\n")
		return errs.Inputf("clang cannot build it; is its sanitizer runtime (libclang-rt-dev) installed? %s", reason)
	}
	return err
}
