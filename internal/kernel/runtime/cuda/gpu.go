package cuda

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A gpu is a worker's context. Allocating, freeing or loading anything may wait
// for a running kernel, so each of those first halts the resident harness.
type gpu struct {
	Info
	stream    handle
	hub       address
	arena     address // for the resident harness or a plain launch, which never overlap
	arenaSize uint64
	budget    uint64 // the most that the arena may take
	stack     uint64 // each thread's, once a kernel has asked for more

	programs map[string]*program
	current  *program
	harness  harness
	flights  []*flight
	spare    []pinned

	limit     time.Duration // of any one wait for the GPU
	waited    time.Duration // for the GPU, during the present request
	busyUntil uint64        // by the GPU's clock
}

// A program is a loaded Module.
type program struct {
	function   handle
	plainRoom  uint64 // enough for its cases so far
	blocksWait bool   // once a case has shown that they wait for one another
}

const mostArenaBytes = 4 << 30

func openGPU() (*gpu, error) {
	version, err := loadDriver()
	if err != nil {
		return nil, err
	}
	g := &gpu{programs: map[string]*program{}}
	var device int32
	if err := driver.DeviceGet(&device, 0); err != nil {
		return nil, err
	}
	if g.Info, err = describe(device, version); err != nil {
		return nil, err
	}
	var context handle
	var free, total uint64
	err = inTurn(loadNVTX,
		func() error { return driver.DevicePrimaryCtxRetain(&context, device) },
		func() error { return driver.CtxSetCurrent(context) }, // a worker stays on one thread
		func() error { return driver.StreamCreate(&g.stream, streamNonBlocking) },
		func() error { return driver.MemAlloc(&g.hub, hubBytes) },
		func() error { return driver.MemGetInfo(&free, &total) },
		g.harness.open)
	g.budget = min(free/2, mostArenaBytes)
	return g, err
}

// inTurn takes the steps until one fails.
func inTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func describe(device, version int32) (Info, error) {
	name := make([]byte, 256)
	problems := []error{driver.DeviceGetName(name, int32(len(name)), device)}
	attribute := func(which int32) int {
		var value int32
		problems = append(problems, driver.DeviceGetAttribute(&value, which, device))
		return int(value)
	}
	info := Info{
		Name: unix.ByteSliceToString(name), Driver: versionName(version), Capability: 10*attribute(attributeMajor) + attribute(attributeMinor),
		Multiprocessors: attribute(attributeMultiprocessors), Watchdog: attribute(attributeWatchdog) != 0,
	}
	if err := errors.Join(problems...); err != nil {
		return info, err
	}
	if info.Capability < oldestCapability {
		return info, fmt.Errorf("%v is too old: irsift needs sm_%d or later; use --device cpu", info, oldestCapability)
	}
	return info, nil
}

// load has the driver compile the module, unless it has already.
func (g *gpu) load(key string, m Module) (refusal string, err error) {
	if g.programs[key] != nil {
		return "", nil
	}
	defer trace("load")()
	log := make([]byte, 4096)
	ptx := slices.Concat(m.PTX, []byte{0})
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&log[0])
	var module handle
	p := &program{plainRoom: 1 << 20}
	err = inTurn(g.halt,
		func() error {
			return driver.ModuleLoadDataEx(&module, unsafe.Pointer(&ptx[0]), 2,
				[]int32{jitErrorLog, jitErrorLogBytes}, []uintptr{uintptr(unsafe.Pointer(&log[0])), uintptr(len(log))})
		},
		func() error { return driver.ModuleGetFunction(&p.function, module, Entry) })
	if errors.Is(err, errInvalidPTX) {
		return "the driver cannot compile its PTX: " + unix.ByteSliceToString(log), nil
	}
	if err == nil && m.CallStack > 0 {
		err = g.growStack(p, m.CallStack)
	}
	if err == nil {
		g.programs[key] = p
	}
	return "", err
}

// growStack makes room for recursion, whose depth the driver cannot tell.
func (g *gpu) growStack(p *program, bytes int) error {
	var fixed int32
	if err := driver.FuncGetAttribute(&fixed, functionLocalBytes, p.function); err != nil {
		return err
	}
	g.stack = max(g.stack, uint64(int(fixed)+bytes))
	return driver.CtxSetLimit(limitStackBytes, g.stack)
}

// capacity returns how many physical blocks of the current program can run at once.
func (g *gpu) capacity(threads uint32) (uint32, error) {
	var each int32
	err := driver.OccupancyMaxActiveBlocksPerMultiprocessor(&each, g.current.function, int32(threads), 0)
	return uint32(max(1, int(each)*g.Multiprocessors)), err
}

// reserve makes the arena at least that large. Nothing may be running.
func (g *gpu) reserve(bytes uint64) error {
	if bytes <= g.arenaSize {
		return nil
	}
	err := inTurn(g.release, func() error { return driver.MemAlloc(&g.arena, bytes) })
	if err == nil {
		g.arenaSize = bytes
	}
	return err
}

func (g *gpu) release() error {
	if g.arenaSize == 0 {
		return nil
	}
	g.arenaSize = 0
	return driver.MemFree(g.arena)
}

// launch queues one launch of the current program.
func (g *gpu) launch(j job, blocks, threads uint32) error {
	j.hub = g.hub
	j.arena = g.arena
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&j)
	return driver.LaunchKernel(g.current.function, blocks, 1, 1, threads, 1, 1, 0, g.stream, new(unsafe.Pointer(&j)), nil)
}

// idle reports whether all that was queued has ended.
func (g *gpu) idle() (bool, error) {
	err := driver.StreamQuery(g.stream)
	if errors.Is(err, errNotReady) {
		return false, nil
	}
	return true, err
}

var errTimeout = errors.New("got no answer from the GPU")

// await polls until done. It spins at first, since a sleep is longer than a light case.
func (g *gpu) await(done func() (bool, error)) error {
	const spin = 200 * time.Microsecond
	start, before := time.Now(), g.waited
	defer func() { g.waited = before + time.Since(start) }()
	for {
		if finished, err := done(); finished || err != nil {
			return err
		}
		if time.Since(start) > g.limit {
			return fmt.Errorf("%w in %v", errTimeout, g.limit.Round(time.Second))
		}
		if time.Since(start) > spin {
			_ = unix.Nanosleep(&unix.Timespec{Nsec: int64(spin / 4)}, nil) // Go's timers are coarser; a signal only cuts it short
		}
	}
}

// pinned is host memory that the GPU reads and writes in place.
type pinned struct {
	bytes  []byte
	mapped address
}

func pin(size int) (p pinned, err error) {
	var host unsafe.Pointer
	if err := driver.MemHostAlloc(&host, uint64(size), hostAllocMapped); err != nil {
		return p, err
	}
	p.bytes = unsafe.Slice((*byte)(host), size)
	err = driver.MemHostGetDevicePointer(&p.mapped, host, 0)
	return p, err
}

func (p pinned) free() error { return driver.MemFreeHost(unsafe.Pointer(&p.bytes[0])) }
