package frontend

// This file compiles the files of a program that is to run: both sides of a CUDA file, or plain C or C++.

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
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

// WholeStacks are the flags with which optimised host code keeps each call's frame, and its own line.
var WholeStacks = []string{
	"-fno-optimize-sibling-calls", "-mllvm", "-sink-common-insts=false", "-mllvm", "-hoist-common-insts=false",
	"-mllvm", "-enable-tail-merge=false",
}

// hostOutput keeps to what GCC lets old programs get away with.
var hostOutput = append([]string{
	"-c", "-fPIC", "-gline-tables-only", "-gdwarf-4", "-fno-strict-return", "-fwrapv", "-ffp-contract=off",
}, WholeStacks...)

// Object compiles the file. embed turns the bitcode of its device code into what its host code registers. The last
// flags are for the host's side.
func (f ProgramFile) Object(
	ctx context.Context, host *toolchain.Host, toolkit Toolkit, embed func(bitcode []byte) ([]byte, error),
	flags ...string,
) ([]byte, error) {
	step := wholeSide{Side: HostSide, Flags: slices.Concat(hostOutput, f.HostFlags, flags), Dir: files.Canonical(".")}
	if f.Language == CUDA {
		bitcode, err := f.compile(ctx, host, toolkit, wholeSide{Side: DeviceSide, Flags: deviceOutput})
		if err != nil {
			return nil, err
		}
		if step.Image, err = embed(bitcode); err != nil {
			return nil, err
		}
	}
	return f.compile(ctx, host, toolkit, step)
}

// A wholeSide is a compilation in which all of the file must compile.
type wholeSide struct {
	Side      Side
	Flags     []string
	Image     []byte   // that the host's side of a CUDA file registers
	Kept      []string // host functions that are to have code, even if nothing calls them
	IsLenient bool
	Dir       string // the working folder, if the output records that
}

func (f ProgramFile) compile(
	ctx context.Context, host *toolchain.Host, toolkit Toolkit, step wholeSide,
) ([]byte, error) {
	key, _ := json.Marshal(step) // it holds nothing that JSON cannot
	purpose := []string{string(f.Language), string(key)}
	unit, err := compileCached(ctx, host, toolkit, f.Source, purpose, func(c *compilation) error {
		c.isWhole = true
		c.isLenient = c.isLenient || step.IsLenient
		c.language = f.Language
		c.side = step.Side
		flags, err := c.setUpWhole(step)
		if err != nil {
			return err
		}
		c.Output, err = c.compile(ctx, slices.Concat(step.Flags, flags)...)
		return err
	})
	return unit.Output, explainMissingLibrary(err)
}

// setUpWhole returns the flags with which the host's side registers the image.
func (c *compilation) setUpWhole(step wholeSide) (flags []string, err error) {
	if c.language != CUDA {
		return nil, nil
	}
	if c.IsRelocatable() {
		c.Flags = append(slices.Clone(c.Flags), "-fgpu-rdc")
	}
	if err := c.keep(step.Kept); err != nil || c.side == DeviceSide {
		return nil, err
	}
	path := filepath.Join(c.dir, "image")
	// The new driver would leave it to a linker of its own to register relocatable code.
	flags = []string{"--no-offload-new-driver", "-Xclang", "-fcuda-include-gpubinary", "-Xclang", path}
	return flags, os.WriteFile(path, step.Image, 0o666)
}

var libraryHeader = lazy.Regexp(`'((cufft|cublas|cusparse|cusolver|cudnn|curand|cutensor|nccl|npp|nvjpeg|` +
	`nvrtc|nvml|cufile)[\w/]*\.h)' file not found`)

func explainMissingLibrary(err error) error {
	if !errs.IsInput(err) {
		return err
	}
	if match := libraryHeader().FindStringSubmatch(err.Error()); match != nil {
		return errs.Inputf("the program needs %s, and irsift has none of NVIDIA's libraries but the CUDA runtime: %w",
			match[1], err)
	}
	return err
}
