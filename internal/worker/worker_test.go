package worker

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ebitengine/purego"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/must"
)

var (
	roomy   = Limits{Time: time.Minute}
	cramped = Limits{Time: time.Minute, Memory: 200 << 20}
)

func libc(name string) uintptr {
	library, err := purego.Dlopen("libc.so.6", purego.RTLD_NOW)
	if err != nil {
		panic(err)
	}
	symbol, err := purego.Dlsym(library, name)
	if err != nil {
		panic(err)
	}
	return symbol
}

// misbehave does what it is told, and otherwise returns its process id.
var misbehave = Define("test.misbehave", func(how string) (int, error) {
	switch how {
	case "segfault":
		fmt.Fprintln(os.Stderr, "last words")
		purego.SyscallN(libc("strlen"), 8)
	case "segfault on a native thread":
		thread, _, _ := purego.SyscallN(libc("malloc"), 8)
		purego.SyscallN(libc("pthread_create"), thread, 0, libc("strlen"), 8)
		time.Sleep(time.Hour)
	case "abort":
		purego.SyscallN(libc("abort"))
	case "exit":
		purego.SyscallN(libc("exit"), 7)
	case "hang":
		time.Sleep(time.Hour)
	case "hog":
		block, _, _ := purego.SyscallN(libc("malloc"), 512<<20)
		purego.SyscallN(libc("memset"), block, 1, 512<<20)
		time.Sleep(time.Hour)
	case "panic":
		panic("our own bug")
	case "reject":
		return 0, errs.Inputf("no good")
	}
	return os.Getpid(), nil
})

func TestMain(m *testing.M) {
	ServeIfChild()
	if file := os.Getenv("PARENT_TO_KILL"); file != "" {
		parentToKill(file)
	}
	os.Exit(m.Run())
}

func self(t *testing.T) (*Process, int) {
	t.Helper()
	p := Self()
	t.Cleanup(p.Close)
	pid, err := misbehave.Call(t.Context(), p, "", roomy)
	must.OK(t, err)
	return p, pid
}

func TestFailureIsAResultAndTheWorkerIsReplaced(t *testing.T) {
	for _, test := range []struct {
		how    string
		limits Limits
		want   Failure
	}{
		{"segfault", roomy, Failure{Crash, "crashed with SIGSEGV", "last words\n"}},
		{"segfault on a native thread", roomy, Failure{Crash, "crashed with SIGSEGV", ""}},
		{"abort", roomy, Failure{Crash, "crashed with SIGABRT", ""}},
		{"exit", roomy, Failure{Crash, "exited with status 7", ""}},
		{"hang", Limits{Time: 100 * time.Millisecond}, Failure{Hang, "did not finish in 100ms", ""}},
		{"hog", cramped, Failure{OutOfMemory, "used more than 200 MiB of memory", ""}},
	} {
		t.Run(test.how, func(t *testing.T) {
			p, first := self(t)
			_, err := misbehave.Call(t.Context(), p, test.how, test.limits)
			if got := AsFailure(err); got == nil || *got != test.want {
				t.Fatalf("got %#v, want %#v", err, test.want)
			}
			second, err := misbehave.Call(t.Context(), p, "", roomy)
			if err != nil || second == first || alive(first) {
				t.Fatalf("worker %d was not replaced: now %d, %v", first, second, err)
			}
		})
	}
}

func TestErrorsAreNoFailuresAndKeepTheWorker(t *testing.T) {
	p, first := self(t)
	_, err := misbehave.Call(t.Context(), p, "panic", roomy)
	if err == nil || AsFailure(err) != nil || errs.IsInput(err) || !strings.Contains(err.Error(), "our own bug") {
		t.Errorf("a panic gave %v", err)
	}
	if _, err := misbehave.Call(t.Context(), p, "reject", roomy); !errs.IsInput(err) {
		t.Errorf("bad input gave %v", err)
	}
	if second, _ := misbehave.Call(t.Context(), p, "", roomy); second != first {
		t.Errorf("worker %d became %d", first, second)
	}
}

func TestWorkerKilledFromOutsideIsRetried(t *testing.T) {
	p, first := self(t)
	must.OK(t, syscall.Kill(first, syscall.SIGKILL))
	if second, err := misbehave.Call(t.Context(), p, "", roomy); err != nil || second == first {
		t.Fatalf("got %d, %v", second, err)
	}
}

func TestCancellationIsNoFailure(t *testing.T) {
	p, pid := self(t)
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(50*time.Millisecond, cancel)
	if _, err := misbehave.Call(ctx, p, "hang", roomy); !errors.Is(err, context.Canceled) || alive(pid) {
		t.Fatalf("got %v", err)
	}
}

func TestWorkerThatCannotStartIsNoFailure(t *testing.T) {
	image, err := os.ReadFile("/bin/false")
	must.OK(t, err)
	p, err := FromImage("false", image)
	must.OK(t, err)
	defer p.Close()
	_, err = p.Call(t.Context(), nil, roomy)
	if err == nil || AsFailure(err) != nil || !strings.Contains(err.Error(), "did not start: it exited with status 1") {
		t.Fatalf("got %v", err)
	}
}

func shell(script string, args ...string) Tool {
	return Tool{Path: "/bin/sh", Args: append([]string{"-c", script, "sh"}, args...)}
}

func TestRun(t *testing.T) {
	tool := shell("cat; echo $WORD >&2; exit 3")
	tool.Stdin = []byte("in")
	tool.Env = []string{"WORD=err"}
	out, err := Run(t.Context(), tool, roomy)
	if err != nil || string(out.Stdout) != "in" || out.Stderr != "err\n" || out.Status != 3 {
		t.Errorf("got %+v, %v", out, err)
	}
	_, err = Run(t.Context(), shell("kill -SEGV $$"), roomy)
	if failure := AsFailure(err); failure == nil || failure.Kind != Crash {
		t.Errorf("a crash gave %v", err)
	}
	high := shell("exit 139")
	if out, err := Run(t.Context(), high, roomy); err != nil || out.Status != 139 {
		t.Errorf("a program's own status gave %+v, %v", out, err)
	}
	high.MayBeWrapped = true
	if _, err := Run(t.Context(), high, roomy); AsFailure(err) == nil {
		t.Errorf("a crash behind a script gave %v", err)
	}
	_, err = Run(t.Context(), shell("kill -KILL $$"), roomy)
	if !errors.Is(err, errKilled) {
		t.Errorf("a tool that is always killed gave %v", err)
	}
}

func TestStderrKeepsBothEnds(t *testing.T) {
	out, err := Run(t.Context(), shell("seq 1000000 >&2"), roomy)
	must.OK(t, err)
	hasBothEnds := strings.HasPrefix(out.Stderr, "1\n2\n") && strings.HasSuffix(out.Stderr, "\n1000000\n")
	if len(out.Stderr) > 40<<10 || !hasBothEnds {
		t.Fatalf("got %d bytes", len(out.Stderr))
	}
}

// parentToKill starts a busy worker and a tool with a child of its own, prints
// their ids, and waits to be killed.
func parentToKill(file string) {
	ctx := context.Background()
	p := Self()
	pid, _ := misbehave.Call(ctx, p, "", roomy)
	go func() { _, _ = misbehave.Call(ctx, p, "hang", roomy) }()
	go func() { _, _ = Run(ctx, shell(`sleep 600 & sleep 0.2; echo $$ $! >"$1"; wait`, file), roomy) }()
	for {
		if pids, _ := os.ReadFile(file); bytes.HasSuffix(pids, []byte("\n")) {
			fmt.Printf("%d %s", pid, pids)
			time.Sleep(time.Minute)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func TestNoChildOutlivesTheParent(t *testing.T) {
	parent := exec.Command(os.Args[0])
	parent.Env = append(os.Environ(), "PARENT_TO_KILL="+filepath.Join(t.TempDir(), "pids"))
	stdout, err := parent.StdoutPipe()
	must.OK(t, errors.Join(err, parent.Start()))
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	var pids []int
	for _, field := range strings.Fields(line) {
		if pid, _ := strconv.Atoi(field); alive(pid) {
			pids = append(pids, pid)
		}
	}
	_ = parent.Process.Kill()
	_ = parent.Wait()
	if len(pids) != 3 {
		t.Fatalf("want a worker, a tool and the tool's child running, got %q", line)
	}
	for _, pid := range pids {
		for deadline := time.Now().Add(20 * time.Second); alive(pid); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("process %d outlived its parent", pid)
			}
		}
	}
}

func alive(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !bytes.Contains(stat, []byte(") Z "))
}

func TestOversizedFrameIsRejected(t *testing.T) {
	_, err := readFrame(bytes.NewReader([]byte{0xff, 0xff, 0xff, 0xff}))
	if err == nil || !strings.Contains(err.Error(), "limit") {
		t.Fatalf("got %v", err)
	}
}

func FuzzFrame(f *testing.F) {
	f.Add([]byte("\x02\x00\x00\x00hi, and more"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		message, err := readFrame(bytes.NewReader(stream))
		if err != nil {
			return
		}
		var again bytes.Buffer
		must.OK(t, writeFrame(&again, message))
		if !bytes.HasPrefix(stream, again.Bytes()) {
			t.Fatalf("%q gave %q", stream, message)
		}
	})
}

func TestFullDiskIsNoResult(t *testing.T) {
	tool := shell("head -c1 /dev/zero >/dev/full || kill -ABRT $$")
	tool.Env = []string{"LC_ALL=C"}
	_, err := Run(t.Context(), tool, roomy)
	if AsFailure(err) != nil || !strings.Contains(fmt.Sprint(err), "a disk is full") {
		t.Errorf("got %v", err)
	}
}
