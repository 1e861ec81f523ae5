package kernel

import (
	"context"
	"errors"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/toolchain"
)

type timingUnit struct {
	placement
	fuzz.Settings
	Seed uint64        `json:"seed"`
	Each time.Duration `json:"each"`
}

// Demand implements campaign.Demanding: nothing else may run beside a timing.
func (u timingUnit) Demand() campaign.Demand {
	u.demand.Cores = math.MaxInt32
	return u.demand
}

type timing struct {
	fuzz.Times
	Cases int
	Total time.Duration
}

var timingTask = campaign.NewTask("kernel.timing", func(ctx context.Context, env *campaign.Env, unit timingUnit) (t timing, err error) {
	stored, err := unit.load(env)
	if err != nil {
		return t, err
	}
	if stored.Device == CUDA || !unit.NoMutate {
		return unit.measure(ctx, env.Session, stored)
	}
	// The CPU's throughput is that of one core, for the fuzzer and a worker started on it.
	restore, err := useOneCore()
	if err != nil {
		return t, err
	}
	session := env.NewSession()
	defer session.Close()
	t, err = unit.measure(ctx, session, stored)
	return t, errors.Join(err, restore())
})

// measure times the loop after a run half as long, which starts the workers and grows a corpus.
func (u timingUnit) measure(ctx context.Context, session *toolchain.Session, stored setup) (timing, error) {
	plan := fuzz.Plan{Seed: u.Seed, Cases: math.MaxInt, Work: math.MaxUint64, Time: u.Each / 2, Seen: make([]uint32, stored.Subject.Kernel.Features)}
	warm, err := stored.fuzz(ctx, session, u.Settings, plan)
	if err != nil {
		return timing{}, err
	}
	for _, found := range warm.Discoveries {
		fuzz.Merge(plan.Seen, found.Features)
		plan.Corpus = append(plan.Corpus, found.Entry)
	}
	for _, bug := range warm.Bugs {
		plan.Known = append(plan.Known, bug.Key)
	}
	plan.Seed = u.Seed + 1
	plan.Time = u.Each
	start := time.Now()
	result, err := stored.fuzz(ctx, session, u.Settings, plan)
	return timing{result.Times, result.Cases, time.Since(start)}, err
}

// useOneCore confines every thread, and so every later thread and child, to one core.
func useOneCore() (restore func() error, err error) {
	var allowed, one unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return nil, err
	}
	for core := 0; one.Count() == 0; core++ {
		if allowed.IsSet(core) {
			one.Set(core)
		}
	}
	before := runtime.GOMAXPROCS(1)
	return func() error {
		runtime.GOMAXPROCS(before)
		return confineThreads(&allowed)
	}, confineThreads(&one)
}

func confineThreads(cores *unix.CPUSet) error {
	threads, err := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		if problem := unix.SchedSetaffinity(id, cores); !errors.Is(problem, unix.ESRCH) { // it may have ended
			err = errors.Join(err, problem)
		}
	}
	return err
}

type growthUnit struct {
	placement
	fuzz.Settings
	Seed  uint64 `json:"seed"`
	Cases int    `json:"cases"`
}

var growthTask = campaign.NewTask("kernel.growth", func(ctx context.Context, env *campaign.Env, unit growthUnit) (points []Checkpoint, err error) {
	stored, err := unit.load(env)
	if err != nil {
		return nil, err
	}
	result, err := stored.fuzz(ctx, env.Session, unit.Settings, fuzz.Plan{Seed: unit.Seed, Cases: unit.Cases, Work: math.MaxUint64})
	kernel := stored.Subject.Kernel
	found := result.Discoveries
	seen := make([]uint32, kernel.Features)
	for _, cases := range checkpoints(unit.Cases) {
		for ; len(found) > 0 && found[0].After <= cases; found = found[1:] {
			fuzz.Merge(seen, found[0].Features)
		}
		edges := slices.DeleteFunc(slices.Clone(seen[:kernel.Edges]), func(classes uint32) bool { return classes == 0 })
		points = append(points, Checkpoint{cases, countClasses(seen), len(edges)})
	}
	return points, err
})

// checkpoints returns 1, 2, 5, 10 and so on, and then the last.
func checkpoints(last int) (cases []int) {
	for power := 1; power < last; power *= 10 {
		cases = append(cases, power, 2*power, 5*power)
	}
	return append(slices.DeleteFunc(cases, func(n int) bool { return n >= last }), last)
}
