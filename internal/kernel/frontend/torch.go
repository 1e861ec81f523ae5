package frontend

// This file finds PyTorch, and has the flags that its builder of extensions would add.

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/worker"
)

// A Torch is an installed libtorch, of which irsift needs only the part for the CPU. The zero Torch is none.
type Torch struct {
	Root    string `json:"root"` // that has include and lib
	Version string `json:"version"`
}

var (
	missingTorchHeader = lazy.Regexp(
		`'(torch|ATen|c10)/[\w/.]+' file not found|not found: .*\b(torch|ATen|c10)/`)
	torchVersion = lazy.Regexp(`(?m)^#define TORCH_VERSION_(?:MAJOR|MINOR|PATCH) (\d+)`)
)

// NeedsTorch reports whether a compilation has failed for lack of PyTorch's headers.
func NeedsTorch(err error) bool {
	return errs.IsInput(err) && missingTorchHeader().MatchString(err.Error())
}

// IsTorchHeader takes a name as it is included.
func IsTorchHeader(name string) bool { return NeedsTorch(errs.Inputf("not found: %s", name)) }

// FindTorch returns the named libtorch, or else that of the active environment, or else the zero Torch.
func FindTorch(ctx context.Context, named string) (Torch, error) {
	if named != "" {
		torch, found := inspectTorch(named)
		if !found {
			return torch, errs.Inputf("--torch %s has no libtorch: name the folder that has include/ATen and "+
				"lib/libtorch_cpu.so, or a Python environment that has PyTorch", named)
		}
		return torch, nil
	}
	for _, root := range []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")} {
		if torch, found := inspectTorch(root); found {
			return torch, nil
		}
	}
	if torch, found := inspectTorch(torchOfPython(ctx)); found {
		return torch, nil
	}
	torch, _ := inspectTorch(DataDir("torch")) // where scripts/libtorch.sh installs it
	return torch, nil
}

// torchOfPython returns the folder of the package, or "". To import it would take seconds.
func torchOfPython(ctx context.Context) string {
	python, err := exec.LookPath("python3")
	if err != nil {
		return ""
	}
	const program = "import importlib.util as u; print(u.find_spec('torch').submodule_search_locations[0])"
	// Python would import from the working folder.
	tool := worker.Tool{Path: python, Args: []string{"-c", program}, Dir: "/"}
	out, _ := worker.Run(ctx, tool, worker.Limits{Time: time.Minute}) // with no output, there is none
	return strings.TrimSpace(string(out.Stdout))
}

// inspectTorch takes libtorch's own folder, an environment, or conda's package, whose headers are the environment's.
func inspectTorch(dir string) (torch Torch, found bool) {
	if dir == "" {
		return torch, false
	}
	dir = files.Canonical(dir)
	roots := []string{dir, filepath.Dir(filepath.Dir(filepath.Dir(filepath.Dir(dir))))}
	versions, _ := os.ReadDir(filepath.Join(dir, "lib")) // which only an environment has
	for _, version := range versions {
		roots = append(roots, filepath.Join(dir, "lib", version.Name(), "site-packages", "torch"))
	}
	for i, root := range roots {
		isCondas := i != 1 || filepath.Base(dir) == "torch"
		if isCondas && files.Exists(root+"/include/ATen/ATen.h") && files.Exists(root+"/lib/libtorch_cpu.so") {
			return Torch{Root: root, Version: versionOfTorch(root)}, true
		}
	}
	return torch, false
}

func versionOfTorch(root string) string {
	var numbers []string
	for _, header := range []string{"torch/headeronly/version.h", "torch/csrc/api/include/torch/version.h"} {
		text, _ := os.ReadFile(filepath.Join(root, "include", header)) // a version has it in one of them
		for _, match := range torchVersion().FindAllSubmatch(text, -1) {
			numbers = append(numbers, string(match[1]))
		}
	}
	return strings.Join(numbers, ".")
}

func (t Torch) String() string { return fmt.Sprintf("PyTorch %s at %s", t.Version, t.Root) }

func (t Torch) include() string { return filepath.Join(t.Root, "include") }

// LibraryFlags returns those with which code can use the library.
func (t Torch) LibraryFlags() []string {
	return []string{"-isystem", t.include(), "-isystem", filepath.Join(t.include(), "torch/csrc/api/include")}
}

// LinkFlags returns those that link it. What it needs in turn is for the loader to find.
func (t Torch) LinkFlags() []string {
	dir := filepath.Join(t.Root, "lib")
	return []string{
		"-L" + dir, "-Xlinker", "-rpath", "-Xlinker", dir, "-Wl,--allow-shlib-undefined", "-ltorch_cpu", "-lc10",
	}
}

// noHalfOperators are defined by PyTorch's builder, and undefined again by many projects.
var noHalfOperators = []string{
	"-D__CUDA_NO_HALF_OPERATORS__", "-D__CUDA_NO_HALF_CONVERSIONS__", "-D__CUDA_NO_BFLOAT16_CONVERSIONS__",
	"-D__CUDA_NO_HALF2_OPERATORS__",
}

// torchFlags come before the user's. Our own headers stand in for Python, and for what a build for the CPU lacks.
func (c *compilation) torchFlags() []string {
	torch := c.toolkit.Torch
	if torch.Root == "" {
		return nil
	}
	flags := append([]string{"-isystem", filepath.Join(c.dir, "first")}, torch.LibraryFlags()...)
	flags = append(flags, "-idirafter", filepath.Join(c.dir, "last"), "-DUSE_CUDA", "-DTORCH_API_INCLUDE_EXTENSION_H",
		"-DTORCH_EXTENSION_NAME="+ExtensionName, "-D__CUDACC_RELAXED_CONSTEXPR__")
	const firstWithCXX20 = 10
	if minor, _ := strconv.Atoi(strings.Split(torch.Version+".", ".")[1]); minor >= firstWithCXX20 {
		flags = append(flags, "-std=gnu++20")
	}
	if !c.hasHalfOperators && c.language == CUDA { // only nvcc is told so
		flags = append(flags, noHalfOperators...)
	}
	return flags
}

// ExtensionName is what a PyTorch extension is called, unless its flags say otherwise.
const ExtensionName = "extension"
