package speed

// This file builds both sides of a workload, and checks that they do the same work.

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/kerneltest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
	"github.com/irsift/irsift/internal/worker"
)

// workloadPaths returns the path of each workload, without an extension.
func workloadPaths(t testing.TB) []string {
	t.Helper()
	folder := cmp.Or(os.Getenv("IRSIFT_SPEED_KERNELS"), "testdata/kernels")
	paths, err := filepath.Glob(filepath.Join(folder, "*.cu"))
	must.OK(t, err)
	if len(paths) == 0 {
		t.Fatalf("%s has no .cu file", folder)
	}
	for i := range paths {
		paths[i] = strings.TrimSuffix(paths[i], ".cu")
	}
	return paths
}

// A workload is a built kernel, and its canonical case in the form that testdata/main.c takes.
type workload struct {
	*prepare.Entry
	fixture   kerneltest.Fixture
	path      string
	arguments []string // in C
	input     []byte
}

func openWorkload(t testing.TB, path string, flags ...string) workload {
	t.Helper()
	headers := kerneltest.BuiltIn // which compile much sooner
	if strings.Contains(kerneltest.ReadText(t, path+".cu"), "#include") {
		headers = kerneltest.FromToolkit
	}
	w := workload{fixture: kerneltest.Open(t, path+".cu", headers, flags...), path: path}
	w.Entry = w.fixture.Entries(t, kerneltest.ManifestBeside(t, path+".cu"))[0]
	kerneltest.WantSupported(t, w.Entry)
	for _, slot := range w.Contract.Slots {
		value := w.Canonical.Values[slot.Var]
		switch {
		case slot.Buffer != nil:
			w.arguments = append(w.arguments, fmt.Sprintf("buffers[%d]", slot.Buffer.Index))
		case slot.Type.IsFloat():
			w.arguments = append(w.arguments, fmt.Sprintf("%x", slot.Type.Real(value)))
		default:
			w.arguments = append(w.arguments, fmt.Sprint(value))
		}
	}
	for _, b := range w.Contract.Buffers {
		size := int(w.Canonical.Bytes(b))
		pattern := w.Canonical.Contents[b.Index].Data
		if pattern == nil {
			pattern = []byte{0}
		}
		w.input = binary.NativeEndian.AppendUint64(w.input, uint64(size))
		w.input = append(w.input, bytes.Repeat(pattern, size/len(pattern)+1)[:size]...)
	}
	return w
}

// compileC builds the workload's C as scalar code, and returns the executable's path.
func (w workload) compileC(t testing.TB, flags ...string) string {
	t.Helper()
	executable := filepath.Join(t.TempDir(), "work")
	args := slices.Concat(flags, []string{
		"-O2", "-fno-vectorize", "-fno-slp-vectorize",
		fmt.Sprintf("-DBUFFERS=%d", len(w.Contract.Buffers)),
		"-DARGUMENTS=" + strings.Join(w.arguments, ","),
		"-include", w.path + ".c", "testdata/main.c", "-lm", "-o", executable,
	})
	out, err := w.fixture.Host.Run(t.Context(), toolchain.Clang, nil, args...)
	must.OK(t, err)
	if out.Status != 0 {
		t.Fatalf("%s.c does not compile:\n%s", w.path, out.Stderr)
	}
	return executable
}

// runC returns what the executable prints.
func (w workload) runC(t testing.TB, executable string, args ...string) []byte {
	t.Helper()
	tool := worker.Tool{Path: executable, Args: args, Stdin: w.input}
	out, err := worker.Run(t.Context(), tool, worker.Limits{Time: time.Minute})
	must.OK(t, err)
	if out.Status != 0 {
		t.Fatalf("%s.c exits with status %d:\n%s", w.path, out.Status, out.Stderr)
	}
	return out.Stdout
}

func TestKernelsAndTheirCAgree(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	for _, path := range workloadPaths(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			w := openWorkload(t, path)
			oracle, stop := w.fixture.Oracle(t, w.Entry)
			defer stop()
			report, outputs, err := oracle.Inspect(t.Context(), w.Canonical, 0)
			must.OK(t, err)
			if report.Fault.Kind != device.NoFault || report.Warning.Kind != device.NoFault || report.Sampled {
				t.Fatalf("got fault %+v, warning %+v, sampled %v; want a clean run of the whole grid",
					report.Fault, report.Warning, report.Sampled)
			}
			fromC := bytes.NewBuffer(w.runC(t, w.compileC(t)))
			for _, b := range oracle.Buffers {
				wantClose(t, b.Name, b.Elem, outputs[b].Content, fromC.Next(int(w.Canonical.Bytes(b))))
			}
		})
	}
}

// wantClose compares two buffers. Floats may differ a little, since a kernel adds them up in another order.
func wantClose(t *testing.T, name string, element *abi.Type, fromKernel, fromC []byte) {
	t.Helper()
	const tolerance = 1e-3
	if len(fromKernel) != len(fromC) {
		t.Fatalf("%s has %d bytes after the kernel, and %d after the C", name, len(fromKernel), len(fromC))
	}
	parts := element.Numbers()
	for at := 0; at < len(fromC); at += element.Size {
		for _, part := range parts {
			got := part.Type.Load(fromKernel[at+part.Offset:])
			want := part.Type.Load(fromC[at+part.Offset:])
			same := got == want
			if part.Type.IsFloat() {
				x := part.Type.Real(got)
				y := part.Type.Real(want)
				same = math.Abs(x-y) <= tolerance*math.Abs(y)+tolerance*tolerance
			}
			if !same {
				t.Fatalf("%s[%d] is %s after the kernel, and %s after the C",
					name, at/element.Size, part.Type.Format(got), part.Type.Format(want))
			}
		}
	}
}
