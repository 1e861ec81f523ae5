package kernel

import (
	"context"
	"errors"
	"os"
	"runtime"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Measurement is the throughput of one engine on one kernel.
type Measurement struct {
	Kernel         string  `json:"kernel"`
	Engine         string  `json:"engine"`
	CasesPerSecond float64 `json:"cases_per_second"`
	TimesRelaunch  float64 `json:"times_relaunch"`
}

// Bench runs a whole campaign on each kernel with each engine, for that long and
// on one core. It leaves the process confined to that core.
func Bench(ctx context.Context, host *toolchain.Host, selection Selection, each time.Duration) (all []Measurement, err error) {
	if err := useOneCore(); err != nil {
		return nil, err
	}
	for _, s := range selection.Subjects {
		for i, engine := range fuzz.Engines {
			job := FuzzJob{Selection: Selection{Subjects: []*Subject{s}}, Options: fuzz.Settings{Engine: engine, Patience: Patience(DefaultTimeout)}}
			rate, err := measure(ctx, host, job, each)
			if err != nil {
				return nil, err
			}
			all = append(all, Measurement{Kernel: s.Kernel.Name, Engine: engine.Name, CasesPerSecond: rate})
			all[len(all)-1].TimesRelaunch = rate / max(1, all[len(all)-1-i].CasesPerSecond)
		}
	}
	return all, nil
}

func measure(ctx context.Context, host *toolchain.Host, job FuzzJob, limit time.Duration) (casesPerSecond float64, err error) {
	dir, err := os.MkdirTemp("", "irsift-")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	c, err := campaign.Open("kernel bench", nil, host, campaign.Options{Dir: dir, Time: limit, Jobs: 1})
	if err != nil {
		return 0, err
	}
	result, err := job.Run(ctx, c)
	if errors.Is(err, campaign.ErrTimeUp) {
		err = nil
	}
	return result.CasesPerSecond, errors.Join(err, c.Close())
}

// useOneCore confines every thread, and so every later thread and child, to one core.
func useOneCore() error {
	var allowed, one unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return err
	}
	for core := 0; one.Count() == 0; core++ {
		if allowed.IsSet(core) {
			one.Set(core)
		}
	}
	runtime.GOMAXPROCS(1)
	threads, err := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		err = errors.Join(err, unix.SchedSetaffinity(id, &one))
	}
	return err
}
