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
	err = withCompilation(ctx, tools, toolkit, f.Source, func(c *compilation) error {
		if f.Language != CUDA {
			object, err = c.compilePlain(ctx, f.Language, hostFlags)
			return err
		}
		c.isWhole = true
		if f.IsRelocatable() {
			c.Flags = append(slices.Clone(c.Flags), "-fgpu-rdc")
		}
		bitcode, err := c.compile(ctx, deviceOutput...)
		if err != nil {
			return err
		}
		image, err := embed(bitcode)
		if err != nil {
			return err
		}
		path := filepath.Join(c.dir, "image")
		if err := os.WriteFile(path, image, 0o666); err != nil {
			return err
		}
		c.side = HostSide
		// The new driver would leave it to a linker of its own to register relocatable code.
		hostFlags = append(hostFlags, "--no-offload-new-driver", "-Xclang", "-fcuda-include-gpubinary", "-Xclang", path)
		object, err = c.compile(ctx, hostFlags...)
		return err
	})
	return object, explainMissingLibrary(err)
}

func (c *compilation) compilePlain(ctx context.Context, language Language, hostFlags []string) ([]byte, error) {
	isOthersStandard := func(flag string) bool {
		return strings.HasPrefix(flag, "-std=") && strings.Contains(flag, "++") != (language == CXX)
	}
	flags := []string{"-w", "-isystem", c.toolkit.Include, "-isystem", filepath.Join(c.toolkit.Include, "cccl")}
	flags = append(flags, "-isystem", c.dir, "-Wno-c++11-narrowing", "-Wno-register")
	for _, name := range c.Switches {
		if strings.HasPrefix(switchFlags[name], "-D") {
			flags = append(flags, switchFlags[name])
		}
	}
	flags = slices.Concat(flags, lenientC, slices.DeleteFunc(slices.Clone(c.Flags), isOthersStandard), hostFlags)
	return c.tools.Compile(ctx, files.Input{Path: c.Path}, string(language), flags...)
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
