package driver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A Level is a flag that says how much to optimise.
type Level string

// The levels that a program is tested at.
const (
	O0 Level = "-O0"
	O2 Level = "-O2"
)

// Levels has them in the order in which they are tried.
var Levels = []Level{O0, O2}

// A Build is a copy of a program in a temporary folder, with what the compilers make of it.
type Build struct {
	Program
	tools *toolchain.Toolchain
	dir   string
	// jobs has the commands that the driver would run, by its arguments. It is nil until the text is replaced.
	jobs map[string][][]string
}

// With does the work on a build of the program, and removes that.
func With(tools *toolchain.Toolchain, program Program, work func(*Build) error) (err error) {
	dir, err := os.MkdirTemp("", "irsift-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	b := &Build{Program: program, tools: tools, dir: dir}
	if err := os.WriteFile(b.path(b.Name), []byte(b.Text), 0o666); err != nil {
		return err
	}
	if err := b.copyData(); err != nil {
		return err
	}
	return work(b)
}

var (
	fileName    = lazy.Regexp(`["'](?:\./)?([^"'/\n]+)["']`)
	includeLine = lazy.Regexp(`(?im)^\s*#?\s*include\s*["'].*`)
)

// HasOwnHeaders reports whether the program includes a file by a name in quotes.
func (p Program) HasOwnHeaders() bool { return includeLine().MatchString(p.Text) }

// copyData brings along the files that the program names, since it runs in the build's folder.
func (b *Build) copyData() error {
	for _, match := range fileName().FindAllStringSubmatch(includeLine().ReplaceAllString(b.Text, ""), -1) {
		for _, dir := range []string{b.WorkDir, b.Dir} {
			info, err := os.Stat(filepath.Join(dir, match[1]))
			if dir == "" || err != nil || !info.Mode().IsRegular() || info.Size() > maxFileSize {
				continue
			}
			content, err := os.ReadFile(filepath.Join(dir, match[1]))
			if err == nil && !files.Exists(b.path(match[1])) {
				err = os.WriteFile(b.path(match[1]), content, 0o666)
			}
			if err != nil {
				return errs.Inputf("%s names a file that cannot be copied for it: %w", b.Name, err)
			}
		}
	}
	return nil
}

// Replace gives the program another text. From then on the build runs the driver's jobs itself, since to start
// the driver takes as long as to compile a small program.
func (b *Build) Replace(text string) error {
	if b.jobs == nil {
		b.jobs = map[string][][]string{}
	}
	b.Text = text
	return os.WriteFile(b.path(b.Name), []byte(text), 0o666)
}

func (b *Build) path(name string) string { return filepath.Join(b.dir, name) }

const versionFlag = "-fopenmp-version="

// openMPVersions returns those that a front end of the toolchain takes, the newest first.
func openMPVersions(tools *toolchain.Toolchain) []string {
	if tools.Major() < 20 {
		return []string{"52", "45"}
	}
	return []string{"60", "52", "45"}
}

func (p Program) statesVersion() bool {
	return slices.ContainsFunc(p.Flags, func(flag string) bool { return strings.HasPrefix(flag, versionFlag) })
}

// StockFlags returns those with which anyone can compile the program as irsift does.
func (p Program) StockFlags(tools *toolchain.Toolchain, level Level) []string {
	flags := []string{"-fopenmp"}
	if !p.statesVersion() {
		flags = append(flags, versionFlag+openMPVersions(tools)[0])
	}
	if p.Language() != Fortran { // a release of clang leaves the verifier out, and Flang never does
		flags = append(flags, "-fverify-intermediate-code")
	}
	// By this macro it would be another program at each level.
	if strings.Contains(p.Text, "__OPTIMIZE__") {
		flags = append(flags, "-U__OPTIMIZE__")
	}
	// The level comes last, since a user's build may well state one.
	return slices.Concat(flags, []string{"-ffp-contract=off"}, p.Flags, []string{string(level)})
}

// CheckFlags rejects those of a user's that keep the compiler from making an executable.
func CheckFlags(flags []string) error {
	for _, flag := range flags {
		if slices.Contains([]string{"-c", "-S", "-E", "-o", "-fsyntax-only", "-shared", "-emit-llvm"}, flag) {
			return errs.Inputf("leave %s out of the compiler's flags, since irsift links each program and runs it",
				flag)
		}
	}
	return nil
}

// Libraries returns what C's arithmetic and wide atomics may need, and Flang's runtime for IR that calls it.
func (p Program) Libraries() []string {
	libraries := []string{"-lm", "-latomic"}
	if p.Language() == IR && strings.Contains(p.Text, "@_Fortran") {
		return append([]string{"-lflang_rt.runtime"}, libraries...)
	}
	return libraries
}

// surroundings returns the flags that make up for the copy's being in another folder, and for a borrowed libomp.
func (b *Build) surroundings() (flags []string) {
	if b.Dir != "" {
		flags = append(flags, "-I"+b.Dir)
	}
	if b.Language() == Fortran {
		return append(flags, "-module-dir", b.dir)
	}
	if b.Language() == CXX {
		flags = append(flags, "--driver-mode=g++")
	}
	if lender := b.tools.Sources[toolchain.LibOMP]; lender != b.tools.Install {
		flags = append(flags, fmt.Sprintf("-idirafter%s/lib/clang/%d/include", lender.Prefix, lender.Major()))
	}
	return append(flags, "-fno-crash-diagnostics", "-Qunused-arguments")
}

// compileLimit is hundreds of times what a release build takes.
func (b *Build) compileLimit() time.Duration {
	return time.Minute + time.Duration(len(b.Text))*200*time.Microsecond
}

// frontEnd runs the driver on the program, and returns its diagnostics. The problem is nil if it succeeds.
func (b *Build) frontEnd(ctx context.Context, level Level, flags ...string) (string, *lower.Problem, error) {
	tool := worker.Tool{
		Args:       slices.Concat([]string{b.path(b.Name)}, b.StockFlags(b.tools, level), b.surroundings(), flags),
		Env:        []string{"TMPDIR=" + b.dir}, // where a crash leaves its files
		Dir:        b.WorkDir,
		KeepStderr: 1 << 20,
	}
	component := b.Language().FrontEnd()
	out, err := b.runDriver(ctx, tool)
	if failure := worker.AsFailure(err); failure != nil {
		if failure.Kind != worker.Crash {
			return "", lower.Failed(string(component), failure), nil
		}
		// These are the words that the driver has for a job that crashes.
		out = worker.Output{Status: 1, Stderr: failure.Stderr + "\nfailed due to signal: it " + failure.Reason}
	} else if err != nil {
		return "", nil, err
	}
	diagnostics := b.withoutFolder(out.Stderr)
	if out.Status == 0 {
		return diagnostics, nil, nil
	}
	return diagnostics, diagnose(string(component), diagnostics), nil
}

func (b *Build) runDriver(ctx context.Context, tool worker.Tool) (out worker.Output, err error) {
	component := b.Language().FrontEnd()
	if b.jobs == nil {
		return b.tools.RunAs(ctx, component, tool, b.compileLimit())
	}
	key := shell.Join(tool.Args...)
	if b.jobs[key] == nil {
		listing := tool
		listing.Args = append(slices.Clip(tool.Args), "-###")
		if out, err = b.tools.RunAs(ctx, component, listing, b.compileLimit()); out.Status != 0 || err != nil {
			return out, err
		}
		for line := range strings.Lines(out.Stderr) {
			if strings.HasPrefix(line, ` "`) {
				b.jobs[key] = append(b.jobs[key], shell.Split(line))
			}
		}
		if b.jobs[key] == nil {
			return out, fmt.Errorf("%s -### lists no command", component)
		}
	}
	tool.Env = append(tool.Env, toolchain.ToolEnvironment...)
	for _, job := range b.jobs[key] {
		tool.Path = job[0]
		tool.Args = job[1:]
		if out, err = worker.Run(ctx, tool, worker.Limits{Time: b.compileLimit()}); out.Status != 0 || err != nil {
			break
		}
	}
	return out, err
}

func (b *Build) withoutFolder(text string) string { return strings.ReplaceAll(text, b.dir+"/", "") }

// Compile only makes an object file, which is all that it takes to see whether the compiler fails.
func (b *Build) Compile(ctx context.Context, level Level, flags ...string) (*lower.Problem, error) {
	_, problem, err := b.frontEnd(ctx, level, append(flags, "-c", "-o", b.path("program.o"))...)
	return problem, err
}

// Link makes an executable, unless there is a problem.
func (b *Build) Link(ctx context.Context, level Level, flags ...string) (Executable, *lower.Problem, error) {
	executable := Executable{build: b, path: b.path("program" + string(level))}
	libomp := filepath.Dir(b.tools.Path(toolchain.LibOMP))
	flags = slices.Concat(flags, []string{"-o", executable.path, "-L" + libomp, "-Wl,-rpath," + libomp}, b.Libraries())
	if b.tools.LLD() != "" { // which is quicker
		flags = append(flags, "-fuse-ld=lld")
	}
	_, problem, err := b.frontEnd(ctx, level, flags...)
	return executable, problem, err
}

// ChooseVersion gives a program that states no version of OpenMP the newest under which it compiles, since
// each drops some syntax. The problem is the newest's if there is none.
func (b *Build) ChooseVersion(ctx context.Context) (*lower.Problem, error) {
	if b.Language() == IR { // which has no version, and no check of its syntax alone
		_, problem, err := b.frontEnd(ctx, O0, "-S", "-emit-llvm", "-o", b.path(stageName))
		return problem, err
	}
	_, newest, err := b.frontEnd(ctx, O0, "-fsyntax-only")
	if !IsRejection(newest) || b.statesVersion() {
		return newest, err
	}
	stated := b.Flags
	for _, version := range openMPVersions(b.tools)[1:] {
		b.Flags = append(slices.Clip(stated), versionFlag+version)
		if _, problem, err := b.frontEnd(ctx, O0, "-fsyntax-only"); problem == nil {
			return nil, err
		}
	}
	b.Flags = stated
	return newest, nil
}
