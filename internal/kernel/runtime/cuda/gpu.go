package cuda

// This file is the worker's CUDA context: its modules, its memory, and its one stream.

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
	stream     handle
	hub        address
	arena      address // for the resident harness or a plain launch, which never overlap
	arenaBytes uint64
	arenaLimit uint64 // the most that the arena may take
	stack      uint64 // each thread's, once a kernel has asked for more

	modules  map[string]*loadedModule
	current  *loadedModule
	harness  harness
	inFlight []*pinnedBatch
	spare    []pinned

	waitTimeout time.Duration // of any one wait for the GPU
	waited      time.Duration // for the GPU, during the present request
	busyUntil   uint64        // by the GPU's clock
}

// A loadedModule is a Module that the driver has compiled.
type loadedModule struct {
	function        handle
	plainArenaBytes uint64 // enough for its cases so far
	blocksWait      bool   // once a case has shown that they wait for one another
}

const maxArenaBytes = 4 << 30

func openGPU() (*gpu, error) {
	version, err := loadDriver()
	if err != nil {
		return nil, err
	}
	g := &gpu{modules: map[string]*loadedModule{}}
	var device int32
	if err := driver.DeviceGet(&device, 0); err != nil {
		return nil, err
	}
	if g.Info, err = describe(device, version); err != nil {
		return nil, err
	}
	var context handle
	var free, total uint64
	err = inOrder(loadNVTX,
		func() error { return driver.DevicePrimaryCtxRetain(&context, device) },
		func() error { return driver.CtxSetCurrent(context) }, // a worker stays on one thread
		func() error { return driver.StreamCreate(&g.stream, streamNonBlocking) },
		func() error { return driver.MemAlloc(&g.hub, hubBytes) },
		func() error { return driver.MemGetInfo(&free, &total) },
		g.harness.open)
	g.arenaLimit = min(free/2, maxArenaBytes)
	return g, err
}

// inOrder runs the steps until one fails.
func inOrder(steps ...func() error) error {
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
		Name:            unix.ByteSliceToString(name),
		Driver:          versionName(version),
		Capability:      10*attribute(attributeMajor) + attribute(attributeMinor),
		Multiprocessors: attribute(attributeMultiprocessors),
		Watchdog:        attribute(attributeWatchdog) != 0,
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
func (g *gpu) load(key string, m Module) (unsupported string, err error) {
	if g.modules[key] != nil {
		return "", nil
	}
	defer trace("load")()
	if err := g.halt(); err != nil {
		return "", err
	}
	log := make([]byte, 4096)
	compiled, err := compilePTX(m.PTX, log)
	if errors.Is(err, errInvalidPTX) {
		return "the driver cannot compile its PTX: " + unix.ByteSliceToString(log), nil
	}
	if err != nil {
		return "", err
	}
	loaded := &loadedModule{plainArenaBytes: 1 << 20}
	if err := driver.ModuleGetFunction(&loaded.function, compiled, Entry); err != nil {
		return "", err
	}
	if m.CallStack > 0 {
		if err := g.growStack(loaded, m.CallStack); err != nil {
			return "", err
		}
	}
	g.modules[key] = loaded
	return "", nil
}

// compilePTX returns a module of the driver's, and writes the compiler's errors to log.
func compilePTX(ptx, log []byte) (module handle, err error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&log[0])
	text := slices.Concat(ptx, []byte{0})
	options := []int32{jitErrorLog, jitErrorLogBytes}
	values := []uintptr{uintptr(unsafe.Pointer(&log[0])), uintptr(len(log))}
	err = driver.ModuleLoadDataEx(&module, unsafe.Pointer(&text[0]), uint32(len(options)), options, values)
	return module, err
}

// growStack makes room for recursion, whose depth the driver cannot tell.
func (g *gpu) growStack(m *loadedModule, bytes int) error {
	var fixed int32
	if err := driver.FuncGetAttribute(&fixed, functionLocalBytes, m.function); err != nil {
		return err
	}
	g.stack = max(g.stack, uint64(int(fixed)+bytes))
	return driver.CtxSetLimit(limitStackBytes, g.stack)
}

// capacity returns how many physical blocks of the current module can run at once.
func (g *gpu) capacity(threads uint32) (uint32, error) {
	var each int32
	err := driver.OccupancyMaxActiveBlocksPerMultiprocessor(&each, g.current.function, int32(threads), 0)
	return uint32(max(1, int(each)*g.Multiprocessors)), err
}

// reserveArena makes the arena at least that large. Nothing may be running.
func (g *gpu) reserveArena(bytes uint64) error {
	if bytes <= g.arenaBytes {
		return nil
	}
	if err := g.freeArena(); err != nil {
		return err
	}
	if err := driver.MemAlloc(&g.arena, bytes); err != nil {
		return err
	}
	g.arenaBytes = bytes
	return nil
}

func (g *gpu) freeArena() error {
	if g.arenaBytes == 0 {
		return nil
	}
	g.arenaBytes = 0
	return driver.MemFree(g.arena)
}

// launch queues one launch of the current module.
func (g *gpu) launch(j job, blocks, threads uint32) error {
	j.hub = g.hub
	j.arena = g.arena
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&j)
	params := new(unsafe.Pointer(&j))
	return driver.LaunchKernel(g.current.function, blocks, 1, 1, threads, 1, 1, 0, g.stream, params, nil)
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
	start := time.Now()
	before := g.waited // done may itself wait, which must not count twice
	defer func() { g.waited = before + time.Since(start) }()
	for {
		if finished, err := done(); finished || err != nil {
			return err
		}
		if time.Since(start) > g.waitTimeout {
			return fmt.Errorf("%w in %v", errTimeout, g.waitTimeout.Round(time.Second))
		}
		if time.Since(start) > spin {
			// Go's timers are too coarse. The only error is a signal, which cuts the sleep short.
			_ = unix.Nanosleep(&unix.Timespec{Nsec: int64(spin / 4)}, nil)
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
