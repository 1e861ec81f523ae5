package frontend

// This file compiles the files of a program that is to run: both sides of a CUDA file, or plain C or C++.

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Language is one that a program's file may be in, as clang names it.
type Language string

// The languages.
const (
	CUDA Language = "cuda"
	C    Language = "c"
	CXX  Language = "c++"
)

var languages = map[string]Language{
	".cu": CUDA, ".c": C, ".cc": CXX, ".cpp": CXX, ".cxx": CXX, ".c++": CXX, ".C": CXX,
}

// LanguageOf returns the language that a file's extension stands for, or "".
func LanguageOf(path string) Language {
	return cmp.Or(languages[filepath.Ext(path)], languages[strings.ToLower(filepath.Ext(path))])
}

// A ProgramFile is a source of a program.
type ProgramFile struct {
	Source
	Language  Language `json:"language"`
	HostFlags []string `json:"host_flags,omitempty"` // for clang, on the host's side alone
}

// Capability returns the compute capability of the source's architecture, such as 80.
func (s Source) Capability() int {
	a, _ := parseArch(s.Arch)
	return a.capability
}

// IsRelocatable reports whether the source's device code is to be linked with that of others.
func (s Source) IsRelocatable() bool {
	return slices.Contains(s.Switches, "--relocatable-device-code=true")
}

// hostOutput gives whole call stacks, and keeps to what GCC lets old programs get away with.
var hostOutput = []string{
	"-c", "-fPIC", "-gline-tables-only", "-gdwarf-4", "-fno-optimize-sibling-calls", "-fno-strict-return",
	"-fwrapv", "-ffp-contract=off",
}

var lenientC = strings.Fields(`-Wno-implicit-function-declaration -Wno-implicit-int -Wno-int-conversion
	-Wno-incompatible-pointer-types -Wno-return-mismatch`)

// Object compiles the file. embed turns the bitcode of its device code into what its host code registers. The last
// flags are for the host's side.
func (f ProgramFile) Object(
	ctx context.Context, tools *toolchain.Toolchain, toolkit Toolkit, embed func(bitcode []byte) ([]byte, error),
	flags ...string,
) (object []byte, err error) {
	hostFlags := slices.Concat(hostOutput, f.HostFlags, flags)
	err = f.compiling(ctx, tools, toolkit, func(c *compilation) error {
		if f.Language != CUDA {
			object, err = c.compilePlain(ctx, f.Language, hostFlags)
			return err
		}
		bitcode, err := c.compile(ctx, deviceOutput...)
		if err != nil {
			return err
		}
		image, err := embed(bitcode)
		if err != nil {
			return err
		}
		embedding, err := c.turnToHost(image)
		if err != nil {
			return err
		}
		object, err = c.compile(ctx, append(hostFlags, embedding...)...)
		return err
	})
	return object, err
}

// compiling sets up a compilation in which all of the file must compile.
func (f ProgramFile) compiling(
	ctx context.Context, tools *toolchain.Toolchain, toolkit Toolkit, work func(*compilation) error,
) error {
	return explainMissingLibrary(withCompilation(ctx, tools, toolkit, f.Source, func(c *compilation) error {
		c.isWhole = true
		if f.Language == CUDA && f.IsRelocatable() {
			c.Flags = append(slices.Clone(c.Flags), "-fgpu-rdc")
		}
		return work(c)
	}))
}

// turnToHost goes on to the host's side, and returns the flags with which that registers an image.
func (c *compilation) turnToHost(image []byte) (flags []string, err error) {
	c.side = HostSide
	path := filepath.Join(c.dir, "image")
	// The new driver would leave it to a linker of its own to register relocatable code.
	flags = []string{"--no-offload-new-driver", "-Xclang", "-fcuda-include-gpubinary", "-Xclang", path}
	return flags, os.WriteFile(path, image, 0o666)
}

func (c *compilation) compilePlain(ctx context.Context, language Language, hostFlags []string) ([]byte, error) {
	isOthersStandard := func(flag string) bool {
		return strings.HasPrefix(flag, "-std=") && strings.Contains(flag, "++") != (language == CXX)
	}
	flags := []string{"-w", "-isystem", c.toolkit.Include, "-isystem", filepath.Join(c.toolkit.Include, "cccl")}
	flags = append(flags, "-isystem", c.dir, "-Wno-c++11-narrowing", "-Wno-register",
		"-ffile-prefix-map="+c.dir+"="+ownDir)
	for _, name := range c.Switches {
		if strings.HasPrefix(switchFlags[name], "-D") {
			flags = append(flags, switchFlags[name])
		}
	}
	c.hasHalfOperators = true // only nvcc is told otherwise
	for {
		own := slices.DeleteFunc(slices.Concat(c.torchFlags(), c.Flags), isOthersStandard)
		output, err := c.tools.Compile(ctx, files.Input{Path: c.Path}, string(language),
			slices.Concat(flags, lenientC, own, hostFlags)...)
		if !errs.IsInput(err) || !c.isLenient || !slices.ContainsFunc(parseDiagnostics(err.Error()), c.findHeader) {
			return output, err
		}
	}
}

var libraryHeader = regexp.MustCompile(`'((cufft|cublas|cusparse|cusolver|cudnn|curand|cutensor|nccl|npp|nvjpeg|` +
	`nvrtc|nvml|cufile)[\w/]*\.h)' file not found`)

func explainMissingLibrary(err error) error {
	if !errs.IsInput(err) {
		return err
	}
	if match := libraryHeader.FindStringSubmatch(err.Error()); match != nil {
		return errs.Inputf("the program needs %s, and irsift has none of NVIDIA's libraries but the CUDA runtime: %w",
			match[1], err)
	}
	return err
}
