// Package execute does differential testing: it links and runs whole programs, to see whether
// optimising changed what they do.
package execute

import (
	"bytes"
	"cmp"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// TimeLimit is how long a program may run.
const TimeLimit = 10 * time.Second

// A Linker makes executables of one program's code.
type Linker struct {
	Language string   `json:"language"` // of its source
	Flags    []string `json:"flags"`
}

// MayNameFiles reports whether it has flags of the user's, which mean something only on the user's machine.
func (l Linker) MayNameFiles() bool { return len(l.Flags) > 0 }

// Command returns clang's arguments for linking bitcode, as it is, or objects.
func (l Linker) Command(output string, inputs ...string) []string {
	args := slices.Concat(inputs, l.Flags)
	args = append(args, "-O1", "-Xclang", "-disable-llvm-passes", "-w", "-Qunused-arguments", "-lm", "-o", output)
	if l.Language != "c" {
		args = append(args, "--driver-mode=g++")
	}
	return args
}

// An Executable is in a temporary folder, which Remove deletes.
type Executable struct{ dir string }

// Link links bitcode or objects. Code that does not link is bad input.
func (l Linker) Link(ctx context.Context, tools *toolchain.Toolchain, codes ...[]byte) (e Executable, err error) {
	e.dir, err = os.MkdirTemp("", "irsift-")
	if err != nil {
		return e, err
	}
	var inputs []string
	for i, code := range codes {
		extension := ".bc"
		if bytes.HasPrefix(code, []byte(elf.ELFMAG)) {
			extension = ".o"
		}
		inputs = append(inputs, filepath.Join(e.dir, fmt.Sprint("code", i, extension)))
		err = errors.Join(err, os.WriteFile(inputs[i], code, 0o666))
	}
	var out worker.Output
	if err == nil {
		out, err = tools.Run(ctx, toolchain.Clang, nil, l.Command(e.path(), inputs...)...)
	}
	switch {
	case worker.AsFailure(err) != nil:
		err = errs.Inputf("it does not link: clang %s", err.Error())
	case err == nil && out.Status != 0:
		first, _, _ := strings.Cut(out.Stderr, "\n")
		err = errs.Inputf("it does not link by itself: %s", cmp.Or(undefinedSymbol().FindString(out.Stderr), first))
	}
	if err != nil {
		e.Remove()
	}
	return e, err
}

var undefinedSymbol = lazy.Regexp(`undefined (reference to|symbol:) .*`)

func (e Executable) path() string { return filepath.Join(e.dir, "program") }

// Remove deletes the executable, and whatever it wrote.
func (e Executable) Remove() { _ = os.RemoveAll(e.dir) } // at worst a temporary folder stays

// A Behaviour is what one run of a program did.
type Behaviour struct {
	Ending   string             `json:"ending"` // completes a sentence: "exited with status 0"
	Failure  worker.FailureKind `json:"failure,omitempty"`
	Stdout   []byte             `json:"stdout"`
	Duration time.Duration      `json:"-"`
	stderr   string
}

// Same reports whether two runs did the same.
func (b Behaviour) Same(other Behaviour) bool {
	return b.Ending == other.Ending && bytes.Equal(b.Stdout, other.Stdout)
}

// Run runs the program with no input, in an empty folder, and always under the same name.
func (e Executable) Run(ctx context.Context) (Behaviour, error) {
	dir, err := os.MkdirTemp(e.dir, "run-")
	if err != nil {
		return Behaviour{}, err
	}
	program := worker.Tool{
		Path:      "../program",
		Dir:       dir,
		MaxStdout: 16 << 10,
		Env:       []string{"ASAN_OPTIONS=detect_leaks=0"},
	}
	start := time.Now()
	out, err := worker.Run(ctx, program, worker.Limits{Time: TimeLimit})
	b := Behaviour{
		Ending:   fmt.Sprint("exited with status ", out.Status),
		Stdout:   out.Stdout,
		Duration: time.Since(start),
		stderr:   out.Stderr,
	}
	if failure := worker.AsFailure(err); failure != nil {
		b.Ending = failure.Reason
		b.Failure = failure.Kind
		b.stderr = failure.Stderr
		err = nil
	}
	if errors.Is(err, syscall.ENOEXEC) {
		err = errs.Inputf("it cannot run on this machine")
	}
	return b, err
}

// Observe returns what the code does. It is bad input unless it links, and does the same twice.
func (l Linker) Observe(ctx context.Context, tools *toolchain.Toolchain, code []byte) (Behaviour, error) {
	e, err := l.Link(ctx, tools, code)
	if err != nil {
		return Behaviour{}, err
	}
	defer e.Remove()
	first, err := e.Run(ctx)
	if err != nil || first.Failure == worker.Hang {
		return first, err
	}
	second, err := e.Run(ctx)
	if err == nil && !first.Same(second) {
		err = errs.Inputf("it does not do the same in every run")
	}
	return first, err
}

var sanitiserReport = lazy.Regexp(`runtime error: .*|(?:Address|Memory)Sanitizer: (?:[a-z]+-)+[a-z]+`)

// UndefinedBehaviour returns what a sanitiser reports of the program, or "". Compile gives
// its object under more flags. A sanitiser that is not installed reports nothing.
func (l Linker) UndefinedBehaviour(
	ctx context.Context, tools *toolchain.Toolchain, compile func(flags ...string) ([]byte, error),
) string {
	sanitisers := []string{"-fsanitize=address,undefined"}
	if l.Language == "c" { // in C++ it would blame the standard library
		sanitisers = append(sanitisers, "-fsanitize=memory")
	}
	for _, sanitiser := range sanitisers {
		object, err := compile(sanitiser, "-O0", "-c")
		if err != nil {
			continue
		}
		linker := Linker{Language: l.Language, Flags: append(slices.Clone(l.Flags), sanitiser)}
		e, err := linker.Link(ctx, tools, object)
		if err != nil {
			continue
		}
		b, _ := e.Run(ctx) // a run that fails has no report
		e.Remove()
		if report := sanitiserReport().FindString(b.stderr); report != "" {
			return report
		}
	}
	return ""
}
