package cli

import (
	"bytes"
	"database/sql"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/irsift/irsift/internal/cluster/clustertest"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

var (
	kills     = flag.Int("kills", 6, "how often TestChaos kills a process, for each campaign and executor")
	chaosSeed = flag.Uint64("chaos-seed", 1, "seed of TestChaos's choices")
)

// deterministic has a campaign of each job whose results depend on nothing but its seed.
func deterministic(t testing.TB) map[string][]string {
	kernel, err := filepath.Abs("../../examples/kernel/tile_reverse")
	must.OK(t, err)
	return map[string][]string{
		"kernel": {
			"kernel", "fuzz", kernel + ".cu", "--manifest", kernel + ".yaml", "--cuda-path", "none", "--runs", "100000",
		},
		"litmus": {"litmus", "run", "store_buffering", "message_passing", "--oracle", "exact", "--iter", "40"},
		"passes": {"passes", "graph", "--passes", "sroa,gvn,licm,instcombine,simplifycfg,loop-rotate"},
	}
}

// A process is irsift, run in the background.
type process struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
	ended          chan struct{}
}

func spawn(t testing.TB, cmd *exec.Cmd, env ...string) *process {
	p := &process{Cmd: cmd, ended: make(chan struct{})}
	p.Env = append(os.Environ(), env...)
	p.Stdout = &p.stdout
	p.Stderr = &p.stderr
	must.OK(t, p.Start())
	go func() {
		_ = p.Wait() // its state has the status
		close(p.ended)
	}()
	t.Cleanup(func() { p.stop(syscall.SIGKILL) })
	return p
}

func (p *process) stop(signal syscall.Signal) {
	_ = p.Process.Signal(signal) // it may have ended
	<-p.ended
}

// status waits for the process's end.
func (p *process) status() int {
	<-p.ended
	return p.ProcessState.ExitCode()
}

// A trial runs a campaign in one folder, however many processes that takes.
type trial struct {
	t          testing.TB
	args       []string
	dir, cache string
	*process
}

func newTrial(t testing.TB, cache string, args ...string) *trial {
	dir := filepath.Join(t.TempDir(), "campaign")
	args = slices.Concat(args, []string{"--seed", "1", "--json", "--campaign-dir", dir})
	return &trial{t: t, dir: dir, cache: cache, args: args}
}

// start runs the campaign, through the wrapper if there is one.
func (r *trial) start(wrapper ...string) *trial {
	line := slices.Concat(wrapper, []string{"irsift"}, r.args)
	r.process = spawn(r.t, exec.Command(line[0], line[1:]...), "IRSIFT_CACHE_DIR="+r.cache)
	return r
}

// finish waits for the campaign, which must end clean or with findings.
func (r *trial) finish() {
	r.t.Helper()
	if r.status() > 1 {
		r.t.Fatalf("%v\n%s", r.ProcessState, &r.stderr)
	}
}

var timings = regexp.MustCompile(`"(cases_per_second|seconds|cpu_seconds)": *[0-9.e+]+`)

// results returns the campaign's exit status, JSON, units and files, without any timings.
func (r *trial) results() map[string]string {
	r.t.Helper()
	r.finish()
	normalise := func(text []byte) string {
		return timings.ReplaceAllString(strings.ReplaceAll(string(text), r.dir, ""), "")
	}
	all := map[string]string{"status": r.ProcessState.String(), "JSON": normalise(r.stdout.Bytes())}
	for key := range storedUnits(r.t, r.dir) {
		all[key] = "committed"
	}
	timed := regexp.MustCompile(`/(campaign\.db.*|status\.json|report\.html|parts/.*|\.tmp-.*)$`)
	must.OK(r.t, filepath.WalkDir(r.dir, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() || timed.MatchString(path) {
			return err
		}
		content, err := os.ReadFile(path)
		all[strings.TrimPrefix(path, r.dir)] = normalise(content)
		return err
	}))
	return all
}

func (r *trial) wantResults(want map[string]string) {
	r.t.Helper()
	got := r.results()
	for _, name := range slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want))) {
		if got[name] != want[name] {
			r.t.Fatalf("%s is\n%.2000s\nand undisturbed it is\n%.2000s", name, got[name], want[name])
		}
	}
}

func startWorker(t testing.TB, url, cache string, wrapper ...string) *process {
	worker := []string{"irsift", "worker", "--nats", url, "--jobs", "1", "--work-dir", t.TempDir()}
	line := slices.Concat(wrapper, worker)
	return spawn(t, exec.Command(line[0], line[1:]...), "IRSIFT_CACHE_DIR="+cache)
}

// killChild kills one of the native workers or tools of a process, if it has any now.
func killChild(p *process, random *rand.Rand) bool {
	var children []int
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range stats {
		text, _ := os.ReadFile(path)
		var pid, parent int
		var state string
		_, _ = fmt.Sscan(string(text), &pid)
		_, _ = fmt.Sscan(string(text[bytes.LastIndexByte(text, ')')+1:]), &state, &parent)
		if parent == p.Process.Pid {
			children = append(children, pid)
		}
	}
	return len(children) > 0 && syscall.Kill(children[random.IntN(len(children))], syscall.SIGKILL) == nil
}

// TestChaos kills each kind of process in turn, at random moments. The results must be those of an undisturbed run.
func TestChaos(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	for job, args := range deterministic(t) {
		t.Run(job, func(t *testing.T) {
			t.Parallel()
			cache := t.TempDir()
			want := newTrial(t, cache, args...).start().results()
			t.Run("local", func(t *testing.T) {
				fresh := func() *trial { return newTrial(t, cache, append(args, "--no-cache", "--jobs", "3")...) }
				killRepeatedly(want, fresh, nil)
			})
			t.Run("nats", func(t *testing.T) {
				server := clustertest.Start(t, "")
				workers := []*process{startWorker(t, server.URL, cache), startWorker(t, server.URL, cache)}
				replace := func(i int) func() {
					return func() {
						workers[i].stop(syscall.SIGKILL)
						workers[i] = startWorker(t, server.URL, cache)
					}
				}
				restart := func() {
					server.Kill()
					server.Revive()
				}
				remote := slices.Concat(args, []string{"--nats", server.URL, "--nats-patience=1s", "--nats-wait=1m"})
				fresh := func() *trial { return newTrial(t, cache, remote...) }
				killRepeatedly(want, fresh, []func(){replace(0), restart, replace(1)})
				await(t, "the streams to go", func() bool { return len(server.Streams()) == 0 })
			})
		})
	}
}

// killRepeatedly runs fresh campaigns until it has killed enough processes. It takes turns between
// the coordinator and the functions in others or, if there are none, the coordinator's children.
func killRepeatedly(want map[string]string, fresh func() *trial, others []func()) {
	random := rand.New(rand.NewPCG(*chaosSeed, 0))
	for killed := 0; killed < *kills; {
		r := fresh().start()
		for running := true; running && killed < *kills; {
			// Each kill waits for a commit, so that it comes while there is work under way.
			r.awaitCommit()
			select {
			case <-r.ended:
				running = false
				continue
			case <-time.After(time.Duration(random.IntN(100)) * time.Millisecond):
			}
			turn := killed % (1 + max(1, len(others)))
			switch {
			case turn == 0:
				r.stop(syscall.SIGKILL)
				r.start()
			case others != nil:
				others[turn-1]()
			case !killChild(r.process, random):
				continue
			}
			killed++
		}
		r.wantResults(want)
	}
}

// awaitCommit returns once the store has grown, or the campaign has ended.
func (r *trial) awaitCommit() {
	count := func() (units int) {
		db, err := sql.Open("sqlite", "file:"+filepath.Join(r.dir, "campaign.db")+"?mode=ro")
		must.OK(r.t, err)
		defer db.Close()
		_ = db.QueryRow("SELECT count(*) FROM units").Scan(&units) // there may be no store yet
		return units
	}
	for before := count(); count() <= before; {
		select {
		case <-r.ended:
			return
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// These campaigns build kernels as they go. Their first run fills the cache, so the others get them in other batches.
func TestChaosWhileKernelsAreBuilt(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	const folder = "../../examples/kernel/"
	for name, args := range map[string][]string{
		"drafts": {
			folder + "tile_reverse.cu", folder + "workloads/reduction.cu", folder + "workloads/type_cast.cu",
			"--cuda-path", "none", "--runs", "20000",
		},
		"launchers": {"testdata/launched.cu", "--runs", "10000"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			args = append([]string{"kernel", "fuzz"}, args...)
			fresh := func() *trial { return newTrial(t, sharedCache, args...) }
			killRepeatedly(fresh().start().results(), fresh, nil)
		})
	}
}
