// This file finds installs of LLVM, and the programs and libraries in each.

package toolchain

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/worker"
)

// A Component is a program or library of LLVM that irsift uses.
type Component string

// The components.
const (
	Clang         Component = "clang"
	Flang         Component = "flang"
	Opt           Component = "opt"
	MLIROpt       Component = "mlir-opt"
	MLIRTranslate Component = "mlir-translate"
	LibLLVM       Component = "libLLVM"
	LibOMP        Component = "libomp"
)

// Components lists every component.
var Components = []Component{Clang, Flang, Opt, MLIROpt, MLIRTranslate, LibLLVM, LibOMP}

// An Install is one install prefix or build tree of LLVM.
type Install struct {
	Prefix  string               `json:"prefix"`
	Version string               `json:"version"`
	Paths   map[Component]string `json:"components"`
}

// LLD returns the linker beside the install's clang, or "". It is no Component, since only a user's own build needs it.
func (in *Install) LLD() string {
	path, _ := exec.LookPath(filepath.Join(filepath.Dir(files.Canonical(in.Paths[Clang])), "ld.lld"))
	return path
}

// Major returns the major version.
func (in *Install) Major() int { return versionNumbers(in.Version)[0] }

func (in *Install) String() string {
	if in.Prefix == "" {
		return "a target built by LLVM " + in.Version
	}
	return fmt.Sprintf("LLVM %s at %s", in.Version, in.Prefix)
}

func (in *Install) lacks(components []Component) []Component {
	return slices.DeleteFunc(slices.Clone(components), func(c Component) bool { return in.Paths[c] != "" })
}

var versionPattern = lazy.Regexp(`(?:^|version )(\d+\.\d+\.\d+)`)

func versionNumbers(version string) []int {
	var numbers []int
	for part := range strings.SplitSeq(version, ".") {
		number, _ := strconv.Atoi(part) // versionPattern let only digits through
		numbers = append(numbers, number)
	}
	return numbers
}

var probeLimits = worker.Limits{Time: time.Minute}

// Inspect describes the LLVM under prefix.
func Inspect(ctx context.Context, prefix string) (*Install, error) {
	prefix, err := filepath.Abs(prefix)
	if err != nil {
		return nil, err
	}
	if !files.Exists(prefix) {
		return nil, fmt.Errorf("no LLVM toolchain at %s: there is no such folder", prefix)
	}
	in := &Install{Prefix: prefix, Paths: map[Component]string{}}
	if in.Version, err = probeVersion(ctx, prefix); err != nil {
		return nil, fmt.Errorf("no LLVM toolchain at %s: %w", prefix, err)
	}
	for _, tool := range []Component{Clang, Flang, Opt, MLIROpt, MLIRTranslate} {
		if path := filepath.Join(prefix, "bin", string(tool)); files.Exists(path) {
			in.Paths[tool] = path
		}
	}
	major := in.Major()
	in.findLibrary(LibOMP, "libomp.so", "libomp.so.5")
	in.findLibrary(LibLLVM, fmt.Sprintf("libLLVM.so.%d.*", major), fmt.Sprintf("libLLVM-%d*.so", major), "libLLVM.so")
	if in.Paths[LibLLVM] == "" {
		// Without its -dev package, Debian keeps libLLVM outside the prefix.
		for _, library := range linkedLibraries(ctx, in.Paths[Clang], in.Paths[MLIROpt]) {
			name := filepath.Base(library)
			if strings.HasPrefix(name, "libLLVM.so") || strings.HasPrefix(name, "libLLVM-") {
				in.Paths[LibLLVM] = library
			}
		}
	}
	return in, nil
}

func probeVersion(ctx context.Context, prefix string) (string, error) {
	problem := fmt.Errorf("it has no bin/%s or bin/%s; name an install prefix or a build tree", Clang, MLIROpt)
	// llvm-config is the quickest to start, but a build tree may lack it.
	for _, name := range []string{"llvm-config", string(MLIROpt), string(Clang)} {
		path := filepath.Join(prefix, "bin", name)
		if !files.Exists(path) {
			continue
		}
		out, err := worker.Run(ctx, worker.Tool{Path: path, Args: []string{"--version"}}, probeLimits)
		if match := versionPattern().FindSubmatch(out.Stdout); match != nil {
			return string(match[1]), nil
		}
		complaint := cmp.Or(strings.TrimSpace(out.Stderr), fmt.Sprint(err))
		problem = fmt.Errorf("`%s --version` gives no version: %s", path, complaint)
	}
	return "", problem
}

func (in *Install) findLibrary(library Component, patterns ...string) {
	for _, pattern := range patterns {
		// Runtimes may be in a folder named after the target.
		for _, dir := range []string{"lib", "lib64", "lib/*-linux-*", "runtimes/runtimes-bins/openmp/runtime/src"} {
			matches, _ := fs.Glob(os.DirFS(in.Prefix), dir+"/"+pattern) // the patterns are well formed
			for _, match := range matches {
				if path := filepath.Join(in.Prefix, match); files.Exists(path) {
					in.Paths[library] = path
					return
				}
			}
		}
	}
}

var linkedLibrary = lazy.Regexp(`(?m)^\s*lib(?:LLVM|MLIR|clang|Polly)\S* => (/.*) \(0x`)

// linkedLibraries returns the shared libraries of LLVM that the programs load.
func linkedLibraries(ctx context.Context, programs ...string) []string {
	programs = slices.DeleteFunc(programs, func(path string) bool { return path == "" })
	// ldd fails for scripts and static executables, which is the right answer for them.
	out, _ := worker.Run(ctx, worker.Tool{Path: "ldd", Args: programs}, probeLimits)
	var libraries []string
	for _, match := range linkedLibrary().FindAllSubmatch(out.Stdout, -1) {
		libraries = append(libraries, string(match[1]))
	}
	return libraries
}

// usualPrefixes match the places where distributions and people install LLVM.
var usualPrefixes = []string{"/usr/lib/llvm-*", "/usr/lib/llvm/*", "/usr/lib64/llvm*", "/opt/llvm*", "/usr/local"}

// FindInstalls returns the installs in the usual places and on the path, newest first.
func FindInstalls(ctx context.Context) []*Install {
	var prefixes []string
	for _, tool := range []string{string(MLIROpt), string(Clang)} {
		path, _ := exec.LookPath(tool)
		if path, err := filepath.EvalSymlinks(path); err == nil && filepath.IsAbs(path) {
			prefixes = append(prefixes, filepath.Dir(filepath.Dir(path)))
		}
	}
	for _, pattern := range usualPrefixes {
		matches, _ := filepath.Glob(pattern)
		prefixes = append(prefixes, matches...)
	}
	var installs []*Install
	for i, prefix := range prefixes {
		if slices.Index(prefixes, prefix) < i {
			continue
		}
		if in, err := Inspect(ctx, prefix); err == nil {
			installs = append(installs, in)
		}
	}
	slices.SortStableFunc(installs, func(a, b *Install) int {
		return slices.Compare(versionNumbers(b.Version), versionNumbers(a.Version))
	})
	return installs
}
