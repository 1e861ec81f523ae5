package module

import (
	"time"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel/fuzz"
)

// A Backend is the kind of hardware that runs kernels, as --device names it.
type Backend string

// The backends.
const (
	CPU  Backend = "cpu"
	CUDA Backend = "cuda"
)

// ParseBackend returns the backend that a user named.
func ParseBackend(name string) (Backend, error) {
	backend := Backend(name)
	if backend != CPU && backend != CUDA {
		return "", errs.Inputf("unknown device %q; the devices are %s and %s", name, CPU, CUDA)
	}
	return backend, nil
}

// Adapt returns the settings with batch sizes that suit the backend.
func (b Backend) Adapt(settings fuzz.Settings) fuzz.Settings {
	if b == CUDA {
		settings.Engine = settings.Engine.OnGPU()
	}
	return settings
}

// DefaultTimeout is how long a test case may run with no thread finishing.
const DefaultTimeout = time.Second

// IterationLimit turns a timeout into loop iterations, so that what counts as a hang does not depend on the machine.
func IterationLimit(timeout time.Duration) uint64 {
	const (
		perSecond = 1 << 26
		least     = 1 << 16
	)
	return max(least, uint64(timeout.Seconds()*perSecond))
}
