package driver

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// An Executable lasts as long as its build.
type Executable struct {
	build *Build
	path  string
}

// An Ending is how one run of a program went.
type Ending struct {
	Printed string `json:"printed"`
	Status  int    `json:"status"`
	// Failure is set if the program did not exit.
	Failure *worker.Failure `json:"failure,omitempty"`
}

// IsAmong reports whether the program succeeded, with one of the outputs. Those are as Words gives them.
func (e Ending) IsAmong(outputs ...string) bool {
	return e.Failure == nil && e.Status == 0 && slices.Contains(outputs, Words(e.Printed))
}

// IsLike reports whether two runs ended in the same way, but for spacing.
func (e Ending) IsLike(other Ending) bool {
	if e.Failure != nil || other.Failure != nil {
		return e.String() == other.String()
	}
	return e.Status == other.Status && Words(e.Printed) == Words(other.Printed)
}

// String completes "the program".
func (e Ending) String() string {
	const most = 400
	if e.Failure != nil && e.Failure.Kind == worker.Hang {
		return "does not finish"
	}
	if e.Failure != nil {
		return strings.Replace(e.Failure.Reason, "crashed", "crashes", 1)
	}
	text := "prints nothing"
	if words := []rune(Words(e.Printed)); len(words) > most {
		text = fmt.Sprintf("prints %q and more", string(words[:most]))
	} else if len(words) > 0 {
		text = fmt.Sprintf("prints %q", string(words))
	}
	if e.Status != 0 {
		text += fmt.Sprint(" and exits with status ", e.Status)
	}
	return text
}

// A Run says how to execute a program.
type Run struct {
	Team  int // the default number of threads
	Limit time.Duration
	Input string
}

// maxPrinted is how much of an output is kept. The rest is compared by its hash.
const maxPrinted = 1 << 20

// Run executes the program in its build's folder, so that what it writes is removed too.
func (e Executable) Run(ctx context.Context, run Run) (Ending, error) {
	tool := worker.Tool{
		Path:  e.path,
		Dir:   e.build.dir,
		Stdin: []byte(run.Input),
		// Threads that wait must sleep, since a team may be larger than the machine.
		Env: []string{
			fmt.Sprint("OMP_NUM_THREADS=", run.Team), "OMP_DYNAMIC=false", "OMP_WAIT_POLICY=passive",
			"KMP_AFFINITY=disabled", "KMP_WARNINGS=false",
		},
		Hidden:    []string{"OMP_", "KMP_", "GOMP_", "LIBOMP_"}, // which change what a program may do
		MaxStdout: maxPrinted,
	}
	out, err := worker.Run(ctx, tool, worker.Limits{Time: run.Limit})
	if failure := worker.AsFailure(err); failure != nil {
		failure.Stderr = e.build.withoutFolder(failure.Stderr)
		return Ending{Failure: failure}, nil //nolint:nilerr // it is the result
	}
	return Ending{Printed: e.build.withoutFolder(string(out.Stdout)), Status: out.Status}, err
}

var gccDrivers = map[Language]string{Fortran: "gfortran", C: "gcc", CXX: "g++"}

// LinkWithGCC makes an executable for a second opinion. The name is "" if GCC is absent, or does not take the program.
func (b *Build) LinkWithGCC(ctx context.Context) (executable Executable, name string, err error) {
	name = gccDrivers[b.Language()]
	path, _ := exec.LookPath(name)
	if path == "" {
		return executable, "", nil
	}
	executable = Executable{build: b, path: b.path("program-gcc")}
	args := []string{b.path(b.Name), "-fopenmp", "-ffp-contract=off", "-o", executable.path}
	if b.Dir != "" {
		args = append(args, "-I"+b.Dir)
	}
	if b.Language() == Fortran {
		args = append(args, "-ffree-line-length-none", "-J"+b.dir)
	}
	isForLLVM := func(flag string) bool { return strings.HasPrefix(flag, versionFlag) }
	args = slices.Concat(args, slices.DeleteFunc(slices.Clone(b.Flags), isForLLVM), b.Libraries())
	tool := worker.Tool{Path: path, Args: args, Dir: b.WorkDir, Env: []string{"TMPDIR=" + b.dir}}
	out, err := worker.Run(ctx, tool, worker.Limits{Time: toolchain.ToolTime})
	if worker.AsFailure(err) != nil || out.Status != 0 {
		name, err = "", nil // GCC's own failures are no concern here
	}
	return executable, name, err
}
