package cuda

// This file binds CUDA's driver API with dlopen, so that irsift builds without CUDA and runs without a GPU.

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

type (
	handle  uintptr // of a context, a stream, a module or a function
	address uint64  // as the GPU sees it
)

// driver is the calls of CUDA's driver API that irsift makes. A field F is cuF, with
// the suffix that cuda.h's macros add. Only workers load it.
var driver struct {
	Init                   func(flags uint32) error
	DriverGetVersion       func(version *int32) error
	GetErrorName           func(result, **byte) error
	DeviceGet              func(device *int32, ordinal int32) error
	DeviceGetName          func(name []byte, room, device int32) error
	DeviceGetAttribute     func(value *int32, attribute, device int32) error
	DevicePrimaryCtxRetain func(context *handle, device int32) error
	CtxSetCurrent          func(handle) error
	CtxSetLimit            func(limit int32, value uint64) error

	MemGetInfo              func(free, total *uint64) error                                `suffix:"_v2"`
	MemAlloc                func(memory *address, bytes uint64) error                      `suffix:"_v2"`
	MemFree                 func(address) error                                            `suffix:"_v2"`
	MemHostGetDevicePointer func(mapped *address, host unsafe.Pointer, flags uint32) error `suffix:"_v2"`
	MemHostAlloc            func(host *unsafe.Pointer, bytes uint64, flags uint32) error
	MemFreeHost             func(unsafe.Pointer) error
	MemsetD8Async           func(memory address, value byte, bytes uint64, stream handle) error

	ModuleLoadDataEx  func(module *handle, image unsafe.Pointer, count uint32, options []int32, values []uintptr) error
	ModuleGetFunction func(function *handle, module handle, name string) error
	FuncGetAttribute  func(value *int32, attribute int32, function handle) error

	OccupancyMaxActiveBlocksPerMultiprocessor func(blocks *int32, function handle, threads int32, shared uint64) error

	StreamCreate func(stream *handle, flags uint32) error
	StreamQuery  func(handle) error
	LaunchKernel func(function handle, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes uint32,
		stream handle, params, extra *unsafe.Pointer) error
}

// The constants of cuda.h that irsift uses.
const (
	attributeMultiprocessors = 16
	attributeWatchdog        = 17
	attributeMajor           = 75
	attributeMinor           = 76
	functionLocalBytes       = 3
	limitStackBytes          = 0
	jitErrorLog              = 5
	jitErrorLogBytes         = 6
	hostAllocMapped          = 2
	streamNonBlocking        = 1
)

// A result is a CUresult other than success.
type result int32

const (
	errOutOfMemory         result = 2
	errStubLibrary         result = 34
	errNoDevice            result = 100
	errInvalidPTX          result = 218
	errNoCompiler          result = 221
	errPTXTooNew           result = 222
	errNotReady            result = 600
	errIllegalAddress      result = 700
	errLaunchTimeout       result = 702
	errAssert              result = 710
	errHardwareStack       result = 714
	errIllegalInstruction  result = 715
	errMisalignedAddress   result = 716
	errInvalidAddressSpace result = 717
	errInvalidPC           result = 718
	errLaunchFailed        result = 719
	errDriverMismatch      result = 803
)

func (r result) Error() string {
	var name *byte
	if driver.GetErrorName(r, &name) != nil {
		return fmt.Sprint("CUDA error ", int32(r))
	}
	return unix.BytePtrToString(name)
}

// deviceFault returns the error of a kernel in err, or nil. After one, NVIDIA
// documents that the process must end before it can use the GPU again.
func deviceFault(err error) error {
	code, _ := errors.AsType[result](err)
	switch code {
	case errIllegalAddress, errLaunchTimeout, errAssert, errHardwareStack, errIllegalInstruction,
		errMisalignedAddress, errInvalidAddressSpace, errInvalidPC, errLaunchFailed:
		return code
	default:
		return nil
	}
}

// advice tells the user what to do about an error.
var advice = map[result]string{
	errStubLibrary:    "the libcuda.so.1 that was found is a toolkit's stub; take its folder out of LD_LIBRARY_PATH",
	errNoDevice:       "the driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES, or use --device cpu",
	errDriverMismatch: "the driver's library and its kernel module differ in version; a reboot usually mends that",
	errNoCompiler:     "the driver's PTX compiler, libnvidia-ptxjitcompiler.so.1, is missing",
	errPTXTooNew:      "the driver is too old for this architecture's PTX; update it, or choose an older --arch",
	errOutOfMemory:    "the GPU has too little free memory",
}

// A callError is a call of the driver that failed.
type callError struct {
	call string
	code result
}

func (e callError) Unwrap() error { return e.code }

func (e callError) Error() string {
	return fmt.Sprintf("%s (%s gave %v)", cmp.Or(advice[e.code], "the CUDA driver failed"), e.call, e.code)
}

// oldestDriver is CUDA 12.0, the first that compiles PTX 8.0.
const oldestDriver = 12000

// loadDriver fills in the table, and returns the version of CUDA that the driver supports.
func loadDriver() (version int32, err error) {
	library, err := purego.Dlopen("libcuda.so.1", purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return 0, fmt.Errorf("no NVIDIA driver was found (%w); install one, or use --device cpu", err)
	}
	var missing []error
	for field, fn := range reflect.ValueOf(&driver).Elem().Fields() {
		symbol, err := purego.Dlsym(library, "cu"+field.Name+field.Tag.Get("suffix"))
		missing = append(missing, err)
		if err == nil {
			fn.Set(bind("cu"+field.Name, symbol, field.Type))
		}
	}
	if err := errors.Join(missing...); err != nil {
		return 0, fmt.Errorf("the NVIDIA driver is too old; install version 525 or later:\n%w", err)
	}
	if err := driver.DriverGetVersion(&version); err != nil {
		return 0, err
	}
	if version < oldestDriver {
		return 0, fmt.Errorf("the NVIDIA driver is too old: it supports CUDA %s, and irsift needs %s; "+
			"install version 525 or later", versionName(version), versionName(oldestDriver))
	}
	return version, driver.Init(0)
}

func versionName(version int32) string { return fmt.Sprintf("%d.%d", version/1000, version%1000/10) }

// bind returns a function that calls the C one, and turns its result into an error.
func bind(name string, symbol uintptr, signature reflect.Type) reflect.Value {
	params := slices.Collect(signature.Ins())
	results := []reflect.Type{reflect.TypeFor[result]()}
	native := reflect.New(reflect.FuncOf(params, results, false))
	purego.RegisterFunc(native.Interface(), symbol)
	return reflect.MakeFunc(signature, func(args []reflect.Value) []reflect.Value {
		var err error
		if code := result(native.Elem().Call(args)[0].Int()); code != 0 {
			err = callError{call: name, code: code}
		}
		return []reflect.Value{reflect.ValueOf(&err).Elem()}
	})
}
