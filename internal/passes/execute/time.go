package execute

import (
	"context"
	"math/rand/v2"
	"runtime"
	"time"

	"golang.org/x/sys/unix"

	"github.com/irsift/irsift/internal/stats"
)

// Time returns the median run time of each executable, or zero for one that does not do what is
// expected. The runs are one at a time, on one core, and in random order, so that drift favours none.
func Time(
	ctx context.Context, executables []Executable, expected Behaviour, runs int, random *rand.Rand,
) (medians []time.Duration, err error) {
	unpin, err := pin()
	if err != nil {
		return nil, err
	}
	defer unpin()
	times := make([][]float64, len(executables))
	wrong := make([]bool, len(executables))
	for _, turn := range random.Perm(runs * len(executables)) {
		i := turn % len(executables)
		if wrong[i] {
			continue
		}
		b, err := executables[i].Run(ctx)
		if err != nil {
			return nil, err
		}
		times[i] = append(times[i], float64(b.Duration))
		wrong[i] = !b.Same(expected)
	}
	medians = make([]time.Duration, len(executables))
	for i := range medians {
		if !wrong[i] {
			medians[i] = time.Duration(stats.Median(times[i]))
		}
	}
	return medians, nil
}

// pin keeps this goroutine, and so the processes that it starts, on one core.
func pin() (unpin func(), err error) {
	runtime.LockOSThread()
	var allowed, one unix.CPUSet
	err = unix.SchedGetaffinity(0, &allowed)
	for core := 0; err == nil && one.Count() == 0; core++ {
		if allowed.IsSet(core) {
			one.Set(core)
			err = unix.SchedSetaffinity(0, &one)
		}
	}
	unpin = func() {
		_ = unix.SchedSetaffinity(0, &allowed) // it was allowed a moment ago
		runtime.UnlockOSThread()
	}
	if err != nil {
		unpin()
	}
	return unpin, err
}
