package cuda

import (
	"errors"
	"fmt"
	"os"

	"github.com/ebitengine/purego"
)

// NVTXVariable asks for NVTX ranges, if it is set in the environment.
const NVTXVariable = "IRSIFT_NVTX"

var nvtx struct {
	start func(name string) (id uint64)
	end   func(id uint64)
}

// loadNVTX loads the library, which CUDA 13 renamed, if ranges are asked for.
func loadNVTX() error {
	if os.Getenv(NVTXVariable) == "" {
		return nil
	}
	var problems []error
	for _, name := range []string{"libnvtx3interop.so.1", "libnvToolsExt.so.1"} {
		library, err := purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
		problems = append(problems, err)
		if err == nil {
			purego.RegisterLibFunc(&nvtx.start, library, "nvtxRangeStartA")
			purego.RegisterLibFunc(&nvtx.end, library, "nvtxRangeEnd")
			return nil
		}
	}
	return fmt.Errorf("--nvtx needs a CUDA toolkit's NVTX library; add its folder to LD_LIBRARY_PATH:\n%w",
		errors.Join(problems...))
}

// trace starts a range on a profiler's timeline. Ranges may overlap.
func trace(name string) (end func()) {
	if nvtx.start == nil {
		return func() {}
	}
	id := nvtx.start("irsift " + name)
	return func() { nvtx.end(id) }
}
