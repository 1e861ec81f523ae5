package native

// A batch runs in a worker process, on LLJIT, so that a program that crashes or hangs takes only the worker down.

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"strings"
	"time"

	"github.com/ebitengine/purego"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// MaxTeam is the largest team size, as in runtime.h.
const MaxTeam = 64

// A Batch is executions of one program under one team size.
type Batch struct {
	Code       MachineCode
	Team       int
	Executions int // shared among the variants
	Seed       uint64
	Timeout    time.Duration // how long one execution may take before it is a hang
}

// budget is the time after which a batch ends early, with fewer executions. A team that fits
// the cores needs far less, unless the machine is loaded. A larger one only takes turns, and
// shows little, so it is not given long.
func (b Batch) budget() time.Duration {
	if b.Team > runtime.NumCPU() {
		return max(time.Duration(b.Executions)*10*time.Microsecond, 20*time.Millisecond)
	}
	return max(time.Duration(b.Executions)*time.Millisecond, time.Second)
}

// chunk is the most executions of one call to the runtime, to bound the memory.
const chunk = 1 << 14

type runRequest struct {
	Batch
	Runtime []byte
	LibOMP  string
}

var run = toolchain.Define("litmus.run", func(r runRequest) ([]oracle.Histogram, error) {
	if err := loadOpenMP(r.LibOMP); err != nil {
		return nil, err
	}
	histograms := make([]oracle.Histogram, len(Variants))
	for i, object := range r.Code.Objects {
		share := (r.Executions + i) / len(Variants)
		histogram, err := r.execute(object, share)
		if err != nil {
			return nil, err
		}
		histograms[i] = histogram
	}
	return histograms, nil
})

// Run returns the outcomes that each variant showed. A program that cannot be
// linked is bad input.
func Run(ctx context.Context, session *toolchain.Session, support Runtime, batch Batch) ([]oracle.Histogram, error) {
	request := runRequest{Batch: batch, Runtime: support, LibOMP: session.Path(toolchain.LibOMP)}
	// Each variant may start an execution just before its share of the budget ends.
	return run.Call(ctx, session, request, batch.budget()+batch.Timeout)
}

// A Runtime is the object file of runtime.c.
type Runtime []byte

// BuildRuntime compiles the runtime with the user's clang.
func BuildRuntime(ctx context.Context, host *toolchain.Host) (Runtime, error) {
	return host.BuildRuntime(ctx, []fs.FS{runtimeSources}, "runtime/runtime.c")
}

func loadOpenMP(path string) error {
	if _, err := purego.Dlopen("libm.so.6", purego.RTLD_NOW|purego.RTLD_GLOBAL); err != nil {
		return fmt.Errorf("cannot load libm: %w", err)
	}
	// Only atomics on aggregates need it, and without it those are reported as unresolved.
	_, _ = purego.Dlopen("libatomic.so.1", purego.RTLD_NOW|purego.RTLD_GLOBAL)
	library, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return fmt.Errorf("cannot load libomp: %w", err)
	}
	initialise, err := purego.Dlsym(library, "omp_get_max_threads")
	if err != nil {
		return fmt.Errorf("%s is no OpenMP runtime: %w", path, err)
	}
	purego.SyscallN(initialise)
	return nil
}

func (r runRequest) execute(object []byte, executions int) (_ oracle.Histogram, err error) {
	jit, err := llvm.NewJIT()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, jit.Dispose()) }()
	if err := jit.AddObject("runtime", r.Runtime); err != nil {
		return nil, err
	}
	if err := jit.AddObject("program", object); err != nil {
		return nil, err
	}
	address, err := jit.Lookup("irsift_run")
	if err != nil {
		return nil, errs.Inputf("it cannot be linked with libomp and the C library, which lack: %s", unresolved(object))
	}
	var loop func(team int, seed uint64, limit int, budget time.Duration, width int, outcomes []int64) int
	purego.RegisterFunc(&loop, address)

	var tally oracle.Tally
	width := r.Code.Width
	outcomes := make([]int64, min(chunk, executions)*width)
	deadline := time.Now().Add(r.budget() / time.Duration(len(Variants)))
	for left := executions; left > 0 && (left == executions || time.Now().Before(deadline)); {
		done := loop(r.Team, r.Seed+uint64(left), min(chunk, left), time.Until(deadline), width, outcomes)
		tally.AddEach(outcomes[:done*width], width)
		left -= done
	}
	return tally.Histogram(), nil
}

// unresolved names what the object needs and this process lacks. LLJIT only
// prints that to stderr.
func unresolved(object []byte) string {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return err.Error()
	}
	symbols, _ := file.Symbols() // with none, there is nothing to name
	var missing []string
	for _, symbol := range symbols {
		if symbol.Section != elf.SHN_UNDEF || strings.HasPrefix(symbol.Name, "irsift_") {
			continue
		}
		if _, err := purego.Dlsym(purego.RTLD_DEFAULT, symbol.Name); err != nil {
			missing = append(missing, symbol.Name)
		}
	}
	return strings.Join(missing, ", ")
}

// Problem returns the problem that an error of this package stands for,
// or nil if there is no error or the program is not at fault.
func Problem(blame string, err error) *lower.Problem {
	if failure := worker.AsFailure(err); failure != nil {
		return lower.Failed(blame, failure)
	}
	if errs.IsInput(err) {
		return &lower.Problem{Kind: lower.Unsupported, Blame: blame, Message: err.Error()}
	}
	return nil
}
