package frontend

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/lazy"
)

// A Toolkit is the parts of a CUDA installation that irsift reads. The zero
// Toolkit stands for the built-in headers.
type Toolkit struct {
	Root      string `json:"root"`
	Include   string `json:"include"`
	Libdevice string `json:"libdevice"` // empty if it has none
	// Torch is set for code that includes PyTorch's headers.
	Torch Torch `json:"torch,omitzero"`
}

// NoToolkit is the value of --cuda-path that asks for the built-in headers.
const NoToolkit = "none"

func (t Toolkit) String() string {
	if t.Root == "" {
		return "the built-in CUDA headers"
	}
	if t.Torch.Root != "" {
		return fmt.Sprintf("the CUDA headers at %s and %v", t.Root, t.Torch)
	}
	return "the CUDA headers at " + t.Root
}

var versionLine = lazy.Regexp(`(?m)^#define\s+CUDA_VERSION\s+(\d+)`)

// Release returns the line of `nvcc --version` that builds look for.
func (t Toolkit) Release() string {
	version := t.version()
	return fmt.Sprintf("Cuda compilation tools, release %d.%d, V%[1]d.%d.0", version/1000, version%1000/10)
}

// version returns CUDA_VERSION. Code pastes nvcc's version into names, so an expression would not do.
func (t Toolkit) version() int {
	text, _ := headers.ReadFile("headers/builtin/irsift_cuda.h")
	if t.Root != "" {
		text, _ = os.ReadFile(filepath.Join(t.Include, "cuda.h")) // clang will say if it cannot be read
	}
	version := 0
	if match := versionLine().FindSubmatch(text); match != nil {
		version, _ = strconv.Atoi(string(match[1]))
	}
	return version
}

// FindToolkit returns the named toolkit, or else the first one found.
func FindToolkit(named string) (Toolkit, error) {
	if named == NoToolkit {
		return Toolkit{}, nil
	}
	if named != "" {
		toolkit, ok := inspectToolkit(named)
		if !ok {
			return toolkit, errs.Inputf("--cuda-path %s has no include/cuda_runtime.h; "+
				"name a toolkit, or %q for the built-in headers", named, NoToolkit)
		}
		return toolkit, nil
	}
	for _, root := range usualRoots() {
		if toolkit, ok := inspectToolkit(root); ok {
			return toolkit, nil
		}
	}
	return Toolkit{}, nil
}

// DataDir returns where irsift's scripts install something for the user.
func DataDir(name string) string {
	dataHome := os.Getenv("XDG_DATA_HOME")
	home, err := os.UserHomeDir()
	if dataHome == "" && err == nil {
		dataHome = filepath.Join(home, ".local", "share")
	}
	return filepath.Join(dataHome, "irsift", name)
}

// usualRoots returns the folders that may hold a toolkit, best first.
func usualRoots() []string {
	roots := []string{
		os.Getenv("CUDA_HOME"),
		os.Getenv("CUDA_PATH"),
		rootOfNVCC(),
		os.Getenv("CONDA_PREFIX"),
		"/usr/local/cuda",
		DataDir("cuda"), // where scripts/setup.sh installs the headers
	}
	return slices.DeleteFunc(roots, func(root string) bool { return root == "" })
}

// rootOfNVCC returns the toolkit of the nvcc on the PATH, or "".
func rootOfNVCC() string {
	nvcc, _ := exec.LookPath("nvcc")
	resolved, err := filepath.EvalSymlinks(nvcc)
	if nvcc == "" || err != nil {
		return ""
	}
	return filepath.Dir(filepath.Dir(resolved))
}

func inspectToolkit(root string) (Toolkit, bool) {
	root, err := filepath.Abs(root)
	first := func(patterns ...string) string {
		for _, pattern := range patterns {
			if matches, _ := fs.Glob(os.DirFS(root), pattern); len(matches) > 0 {
				return filepath.Join(root, matches[0])
			}
		}
		return ""
	}
	// conda keeps the headers under targets/, and Debian libdevice under lib/.
	header := first("include/cuda_runtime.h", "targets/*/include/cuda_runtime.h")
	if err != nil || header == "" {
		return Toolkit{}, false
	}
	libdevice := first("nvvm/libdevice/libdevice.10.bc", "lib/*cuda*/libdevice/libdevice.10.bc")
	return Toolkit{Root: root, Include: filepath.Dir(header), Libdevice: libdevice}, true
}
