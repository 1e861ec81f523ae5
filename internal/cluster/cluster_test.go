package cluster

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/cluster/clustertest"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
)

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

// A job is the input of a unit that does what its testCluster says, and returns N squared.
type job struct {
	Cluster string
	N       int
	demand  campaign.Demand
}

func (j job) Demand() campaign.Demand { return j.demand }

var (
	clusters sync.Map // by the test's name
	square   = campaign.NewTask("test.square", func(ctx context.Context, _ *campaign.Env, j job) (int, error) {
		found, _ := clusters.Load(j.Cluster)
		s := found.(*testCluster)
		run := s.runs.Add(1)
		if s.work != nil {
			return j.N * j.N, s.work(ctx, j.N, int(run))
		}
		return j.N * j.N, nil
	})
)

// A testCluster is a real server, with a campaign and workers in the test's process.
type testCluster struct {
	*clustertest.Server
	t       testing.TB
	address Address
	demand  campaign.Demand
	work    func(ctx context.Context, n, run int) error
	runs    atomic.Int32
	Coordinator
}

func newCluster(t testing.TB) *testCluster {
	s := &testCluster{Server: clustertest.Start(t, ""), t: t, demand: campaign.Demand{Prebuilt: true}}
	s.address.URL = s.URL
	s.Coordinator = Coordinator{Server: s.connect(), Build: "v1", Timeout: time.Second, Wait: time.Minute}
	clusters.Store(t.Name(), s)
	return s
}

func (s *testCluster) connect() *Server {
	server, err := Connect(s.t.Context(), s.address)
	must.OK(s.t, err)
	s.t.Cleanup(server.Close)
	return server
}

// startWorker starts a worker, and returns its connection and what stops it.
func (s *testCluster) startWorker(w Worker) (server *Server, stop func() (finished int)) {
	w.Name = cmp.Or(w.Name, rand.Text())
	w.Build = cmp.Or(w.Build, "v1")
	w.Slots = cmp.Or(w.Slots, campaign.NewSlots(2))
	ctx, cancel := context.WithCancel(context.Background())
	server = s.connect()
	done := make(chan int)
	go func() {
		finished, _ := w.Serve(ctx, server)
		done <- finished
	}()
	stop = sync.OnceValue(func() int {
		cancel()
		return <-done
	})
	s.t.Cleanup(func() { stop() })
	return server, stop
}

func (s *testCluster) open(host *toolchain.Host) *campaign.Campaign {
	options := campaign.Options{Dir: s.t.TempDir(), Remote: s.Executor}
	c, err := campaign.Open("test", nil, cmp.Or(host, toolchain.WithoutTools("22")), options)
	must.OK(s.t, err)
	s.t.Cleanup(func() { c.Close() })
	return c
}

// squares runs a round of the numbers from first, and checks its outputs.
func (s *testCluster) squares(ctx context.Context, c *campaign.Campaign, first, count int) error {
	jobs := make([]job, count)
	collected := 0
	for i := range jobs {
		jobs[i] = job{Cluster: s.t.Name(), N: first + i, demand: s.demand}
	}
	err := campaign.Round(ctx, c, square, jobs, func(i, output int) error {
		collected++
		if output != jobs[i].N*jobs[i].N {
			s.t.Errorf("the square of %d is not %d", jobs[i].N, output)
		}
		return nil
	})
	if err == nil && collected != count {
		s.t.Errorf("collected %d of %d", collected, count)
	}
	return err
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(fmt.Sprint(err), part) }) {
		t.Errorf("got %v, want %q", err, parts)
	}
}

func TestWorkersShareRoundsAndNothingIsLeft(t *testing.T) {
	t.Parallel()
	s := newCluster(t)
	s.Timeout = 5 * time.Second
	var both sync.WaitGroup
	both.Add(2)
	s.work = func(_ context.Context, _, run int) error {
		if run <= 2 {
			both.Done()
			both.Wait()
		}
		return nil
	}
	_, first := s.startWorker(Worker{Slots: campaign.NewSlots(1)})
	_, second := s.startWorker(Worker{Slots: campaign.NewSlots(1)})
	c := s.open(nil)
	must.OK(t, s.squares(t.Context(), c, 0, 300))
	must.OK(t, s.squares(t.Context(), c, 250, 100))
	streams := s.Streams()
	if s.runs.Load() != 350 || c.Width() != 2 || len(streams) != 2 {
		t.Errorf("%d units ran, %d at once, with the streams %v", s.runs.Load(), c.Width(), streams)
	}
	must.OK(t, c.Close())
	byFirst := first()
	bySecond := second()
	if byFirst == 0 || bySecond == 0 {
		t.Errorf("the workers finished %d and %d", byFirst, bySecond)
	}
	if left := s.Streams(); len(left) > 0 {
		t.Errorf("the server still has %v", left)
	}
}

type parcel struct {
	Blob   campaign.Blob
	Inline []byte
}

func (parcel) Demand() campaign.Demand { return campaign.Demand{Prebuilt: true} }

var double = campaign.NewTask("test.double", func(_ context.Context, env *campaign.Env, in parcel) (parcel, error) {
	content, err := env.Get(in.Blob)
	if err != nil {
		return in, err
	}
	blob, err := env.Put(bytes.Repeat(content, 2))
	return parcel{blob, bytes.Repeat(in.Inline, 2)}, err
})

func TestInputsAndArtifactsOfAnySizeTravel(t *testing.T) {
	t.Parallel()
	s := newCluster(t)
	s.startWorker(Worker{})
	c := s.open(nil)
	var parcels []parcel
	for _, size := range []int{0, 1, 200 << 10, 3 << 20} { // the server's limit for a message is 1 MiB
		content := make([]byte, size)
		rand.Read(content)
		blob, err := c.Blobs().Put(content)
		must.OK(t, err)
		parcels = append(parcels, parcel{blob, content})
	}
	must.OK(t, campaign.Round(t.Context(), c, double, parcels, func(i int, out parcel) error {
		stored, err := c.Blobs().Get(out.Blob)
		want := bytes.Repeat(parcels[i].Inline, 2)
		if !bytes.Equal(stored, want) || !bytes.Equal(out.Inline, want) {
			t.Errorf("%d bytes came back as %d and %d", len(parcels[i].Inline), len(stored), len(out.Inline))
		}
		return err
	}))
}

func TestUnitsGoOnlyToWorkersThatFit(t *testing.T) {
	t.Parallel()
	llvm := func(version, content string) *toolchain.Toolchain {
		path := filepath.Join(t.TempDir(), "clang")
		must.OK(t, os.WriteFile(path, []byte(content), 0o666))
		install := &toolchain.Install{Version: version, Paths: map[toolchain.Component]string{toolchain.Clang: path}}
		sources := map[toolchain.Component]*toolchain.Install{toolchain.Clang: install}
		return &toolchain.Toolchain{Install: install, Job: "passes", Sources: sources}
	}
	with := func(all ...*toolchain.Toolchain) Worker {
		return Worker{Toolchains: func(context.Context, string) []*toolchain.Toolchain { return all }}
	}
	host, err := toolchain.NewHost(t.Context(), llvm("22.1.0", "ours"), nil)
	must.OK(t, err)
	for name, test := range map[string]struct {
		demand        campaign.Demand
		mismatch, fit Worker
		says          string
	}{
		"build": {
			demand:   campaign.Demand{Prebuilt: true},
			mismatch: Worker{Build: "v2"},
			says:     "has irsift v1:\n  odd runs irsift v2",
		},
		"no GPU": {
			demand: campaign.Demand{Prebuilt: true, GPU: 80},
			fit:    Worker{GPU: 90},
			says:   "sm_80 or newer:\n  odd has no GPU",
		},
		"old GPU": {
			demand:   campaign.Demand{Prebuilt: true, GPU: 90},
			mismatch: Worker{GPU: 80},
			fit:      Worker{GPU: 90},
			says:     "odd has a GPU of sm_80",
		},
		"no LLVM": {
			mismatch: with(),
			fit:      with(llvm("22.1.0", "ours")),
			says:     "odd has no LLVM that can run passes",
		},
		"other LLVMs": {
			mismatch: with(llvm("19.1.0", "ours"), llvm("22.1.0", "rebuilt")),
			fit:      with(llvm("22.1.0", "rebuilt"), llvm("22.1.0", "ours")),
			says:     "odd has LLVM 19.1.0 and another build of LLVM 22.1.0",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newCluster(t)
			s.demand = test.demand
			s.Wait = time.Second
			test.mismatch.Name = "odd"
			_, mismatch := s.startWorker(test.mismatch)
			wantError(t, s.squares(t.Context(), s.open(host), 0, 3), test.says)
			s.Wait = time.Minute
			s.startWorker(test.fit)
			must.OK(t, s.squares(t.Context(), s.open(host), 0, 20))
			if mismatch() > 0 {
				t.Error("the unsuitable worker ran a unit")
			}
		})
	}

	s := newCluster(t)
	s.Wait = time.Second
	s.demand = campaign.Demand{Local: true}
	must.OK(t, s.squares(t.Context(), s.open(nil), 0, 3))
	s.demand = campaign.Demand{Prebuilt: true, Machine: "riscv64"}
	wantError(t, s.squares(t.Context(), s.open(nil), 0, 3), "none has answered")
	s.startWorker(Worker{})
	wantError(t, s.squares(t.Context(), s.open(nil), 0, 3), "riscv64", "is an "+runtime.GOARCH+" machine")
}

func TestLongUnitRunsOnce(t *testing.T) {
	t.Parallel()
	s := newCluster(t)
	s.work = func(ctx context.Context, _, _ int) error {
		pause(ctx, 3*s.Timeout)
		return ctx.Err()
	}
	s.startWorker(Worker{})
	must.OK(t, s.squares(t.Context(), s.open(nil), 0, 1))
	if s.runs.Load() != 1 {
		t.Errorf("it ran %d times", s.runs.Load())
	}
}

func TestOnlyInfrastructureIsRetriedAndNotForEver(t *testing.T) {
	t.Parallel()
	full := errors.New("the disk is full")
	for name, test := range map[string]struct {
		problem        error
		failures, runs int
		says           string
	}{
		"passing": {full, 2, 3, "<nil>"},
		"lasting": {full, 100, maxAttempts, "of test.square failed 8 times; on sick: the disk is full"},
		"input":   {errs.Inputf("no such pass"), 100, 1, "no such pass"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newCluster(t)
			s.work = func(_ context.Context, _, run int) error {
				if run <= test.failures {
					return test.problem
				}
				return nil
			}
			s.startWorker(Worker{Name: "sick"})
			err := s.squares(t.Context(), s.open(nil), 0, 1)
			wantError(t, err, test.says)
			if int(s.runs.Load()) != test.runs || errs.IsInput(err) != errs.IsInput(test.problem) {
				t.Errorf("it ran %d times, want %d; the error is %#v", s.runs.Load(), test.runs, err)
			}
		})
	}
}

func TestUnitThatKillsItsWorkersIsReported(t *testing.T) {
	t.Parallel()
	s := newCluster(t)
	s.Timeout = 400 * time.Millisecond
	victims := make(chan *Server, 1)
	startWorker := func() {
		victim, _ := s.startWorker(Worker{})
		victims <- victim
	}
	s.work = func(ctx context.Context, _, _ int) error {
		(<-victims).Close()
		startWorker()
		<-ctx.Done()
		return ctx.Err()
	}
	startWorker()
	wantError(t, s.squares(t.Context(), s.open(nil), 0, 1), "failed 8 times; the last worker that took it died")
}

func TestResultThatComesTwiceCountsOnce(t *testing.T) {
	t.Parallel()
	s := newCluster(t)
	s.startWorker(Worker{})
	echo := s.connect()
	seen := map[string]bool{}
	_, err := echo.conn.Subscribe(queueName("*").subject(resultsTopic), func(msg *nats.Msg) {
		if !seen[string(msg.Data)] {
			seen[string(msg.Data)] = true
			_ = echo.conn.Publish(msg.Subject, msg.Data)
		}
	})
	must.OK(t, errors.Join(err, echo.conn.Flush()))
	c := s.open(nil)
	for round := range 3 {
		must.OK(t, s.squares(t.Context(), c, 50*round, 50))
	}
}

func TestWorkOutlastsWhatTheServerLoses(t *testing.T) {
	t.Parallel()
	for name, failure := range map[string]func(*testCluster){
		"a restart": func(s *testCluster) {
			s.Kill()
			s.Revive()
		},
		"its disk": func(s *testCluster) {
			s.Kill()
			must.OK(s.t, os.RemoveAll(s.Store))
			s.Revive()
		},
		"its messages": func(s *testCluster) {
			stream, err := s.connect().js.Stream(s.t.Context(), slices.Max(s.Streams()))
			must.OK(s.t, err)
			must.OK(s.t, stream.Purge(s.t.Context()))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newCluster(t)
			failed := make(chan struct{})
			s.work = func(_ context.Context, _, run int) error {
				if run > 20 {
					<-failed
				}
				return nil
			}
			s.startWorker(Worker{})
			c := s.open(nil)
			ended := make(chan error)
			go func() { ended <- s.squares(t.Context(), c, 0, 200) }()
			await(t, "the campaign to be under way", func() bool { return s.runs.Load() > 20 })
			failure(s)
			close(failed)
			must.OK(t, errors.Join(<-ended, c.Close()))
			await(t, "the streams to go", func() bool { return len(s.Streams()) == 0 })
		})
	}
}

func TestCampaignGivesUpOnAServer(t *testing.T) {
	t.Parallel()
	s := newCluster(t)
	s.Wait = time.Second
	s.work = func(context.Context, int, int) error {
		s.Kill()
		return nil
	}
	s.startWorker(Worker{})
	wantError(t, s.squares(t.Context(), s.open(nil), 0, 1), "gave up on the NATS server at nats://127.0.0.1")
}

func TestWorkersStopAndTidyUpAfterTheirCampaign(t *testing.T) {
	t.Parallel()
	for _, killed := range []bool{false, true} {
		s := newCluster(t)
		stopped := make(chan struct{})
		ctx, interrupt := context.WithCancel(t.Context())
		s.work = func(ctx context.Context, _, _ int) error {
			if killed {
				s.Coordinator.Server.Close()
			} else {
				interrupt()
			}
			<-ctx.Done()
			close(stopped)
			return ctx.Err()
		}
		s.startWorker(Worker{})
		if err := s.squares(ctx, s.open(nil), 0, 1); err == nil || errors.Is(err, context.Canceled) == killed {
			t.Errorf("got %v", err)
		}
		<-stopped
		await(t, "the streams to go", func() bool { return len(s.Streams()) == 0 })
		interrupt()
	}
}

func TestIdleWorkerEnds(t *testing.T) {
	t.Parallel()
	const idle = 4 * time.Second // in which the first unit must come, on a busy machine too
	s := newCluster(t)
	s.work = func(ctx context.Context, _, _ int) error {
		pause(ctx, idle+time.Second)
		return ctx.Err()
	}
	c := s.open(nil)
	w := Worker{Name: "idler", Build: "v1", Slots: campaign.NewSlots(1), Idle: idle}
	go func() {
		if err := errors.Join(s.squares(t.Context(), c, 0, 1), c.Close()); err != nil {
			t.Error(err)
		}
	}()
	if finished, err := w.Serve(t.Context(), s.connect()); finished != 1 || err != nil {
		t.Errorf("it finished %d units: %v", finished, err)
	}
}

// BenchmarkCommits runs units that do nothing, in rounds of 1,000, to see how many one coordinator can commit.
// The workers and the server share its machine. The heap is what stays alive after 10,000 units and after 100,000.
func BenchmarkCommits(b *testing.B) {
	s := newCluster(b)
	s.Timeout = 20 * time.Second
	for range 4 {
		s.startWorker(Worker{Slots: campaign.NewSlots(4)})
	}
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1e6
	}
	for b.Loop() {
		c := s.open(nil)
		start := time.Now()
		for done := 0; done < 100_000; done += 1000 {
			must.OK(b, s.squares(b.Context(), c, done, 1000))
			if done == 9000 {
				b.ReportMetric(heap(), "MB-at-10k")
			}
		}
		b.ReportMetric(100_000/time.Since(start).Seconds(), "units/s")
		b.ReportMetric(heap(), "MB-at-100k")
		must.OK(b, c.Close())
	}
}
