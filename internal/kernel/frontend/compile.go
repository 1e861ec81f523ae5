// Package frontend compiles unmodified CUDA files to IR.
package frontend

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/fault"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

//go:embed headers
var headers embed.FS

// DefaultArch is the architecture when nothing names one.
const DefaultArch = "sm_80"

// A Source is a CUDA file and how to compile it.
type Source struct {
	Path  string   `json:"path"`
	Flags []string `json:"flags"` // for clang
	Arch  string   `json:"arch"`
	// Instances are kernel templates, with their arguments, to instantiate.
	Instances []string `json:"instances,omitempty"`
	// Builtin is the text of a file that is built into irsift.
	Builtin []byte `json:"-"`
}

// InstancePrefix and a position name the variable that points to each of Source.Instances.
const InstancePrefix = "irsift_instance_"

// A Unit is a compiled file.
type Unit struct {
	Bitcode []byte
	// Missing has the headers that were not found, and taken as empty.
	Missing []string
	// SetAside counts the pieces of host code that did not compile, and were left out.
	SetAside int
}

// ownDir is what debug information and diagnostics call our temporary folder.
const ownDir = "<irsift>"

// HeaderDirs returns the folders whose files are not the user's.
func HeaderDirs(tools *toolchain.Toolchain, toolkit Toolkit) files.Dirs {
	return files.Dirs{ownDir, "/usr/include/", "/usr/lib/", "/../lib/", tools.Prefix + "/", cmp.Or(toolkit.Include, ownDir) + "/"}
}

// A Side is one of the two compilations of a CUDA file.
type Side []string

// The sides. Argument names and types reach the device's IR only with these debug flags.
var (
	DeviceSide = Side{"--cuda-device-only", "-g", "--cuda-noopt-device-debug", "-Xclang", "-debug-info-kind=standalone", "-ftrivial-auto-var-init=zero"}
	HostSide   = Side{"--cuda-host-only", "-g0"}
)

// builtinAliases are the toolkit's headers that the built-in one stands for.
var builtinAliases = []string{
	"cuda.h", "cuda_runtime.h", "cuda_runtime_api.h", "device_launch_parameters.h", "device_functions.h", "vector_types.h", "vector_functions.h",
}

// A compilation is a source in a temporary folder of headers and edited copies.
type compilation struct {
	Source
	Unit
	tools      *toolchain.Toolchain
	toolkit    Toolkit
	dir        string
	headerDirs files.Dirs
	edited     map[string]*editedFile
	wrapper    string // clang's header around the toolkit's
}

// Compile compiles one side of the source. Errors confined to host code do not stop it.
func Compile(ctx context.Context, tools *toolchain.Toolchain, toolkit Toolkit, source Source, side Side) (_ Unit, err error) {
	dir, err := os.MkdirTemp("", "irsift-")
	if err != nil {
		return Unit{}, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	c := &compilation{Source: source, tools: tools, toolkit: toolkit, dir: dir, edited: map[string]*editedFile{}}
	c.headerDirs = append(HeaderDirs(tools, toolkit), dir)
	if err := errors.Join(c.prepare(), c.findWrapper(ctx)); err != nil {
		return Unit{}, err
	}
	for round, previous := 0, ""; ; round++ {
		flags, err := c.flags(side)
		if err != nil {
			return Unit{}, err
		}
		out, err := tools.Run(ctx, toolchain.Clang, c.Builtin, flags...)
		if worker.AsFailure(err) != nil {
			return Unit{}, fault.Inputf("%s does not compile: clang %s", c.Path, err.Error())
		}
		if c.Bitcode = out.Stdout; err != nil || out.Status == 0 {
			return c.Unit, err
		}
		// If our own stand-in is refused, it stood in device code, whose error came before.
		if strings.Contains(out.Stderr, "'irsift_host_only'") {
			return Unit{}, c.failure(previous)
		}
		if previous = out.Stderr; round >= maxRounds {
			return Unit{}, c.failure(out.Stderr)
		}
		if fatal := c.workAround(out.Stderr, round); fatal != "" {
			return Unit{}, c.failure(fatal)
		}
	}
}

func (c *compilation) prepare() error {
	own, aliases := "headers/toolkit", []string(nil)
	if c.toolkit.Root == "" {
		own, aliases = "headers/builtin", builtinAliases
	}
	tree, err := fs.Sub(headers, own)
	if err == nil {
		err = os.CopyFS(c.dir, tree)
	}
	for _, alias := range aliases {
		err = errors.Join(err, os.WriteFile(filepath.Join(c.dir, alias), nil, 0o666))
	}
	if err != nil || len(c.Instances) == 0 {
		return err
	}
	main, err := c.file(files.Input{Path: c.Path}.Operand())
	if err != nil {
		return err
	}
	main.text = append(main.text, "\n#line 1 \"manifest\"\n"...)
	for i, instance := range c.Instances {
		main.text = fmt.Appendf(main.text, "extern \"C\" { __device__ const void *%s%d = (const void *)&%s; }\n", InstancePrefix, i, instance)
	}
	return nil
}

func (c *compilation) findWrapper(ctx context.Context) error {
	if c.toolkit.Root == "" {
		return nil
	}
	out, err := c.tools.Run(ctx, toolchain.Clang, nil, "-print-resource-dir")
	c.wrapper = filepath.Join(strings.TrimSpace(string(out.Stdout)), "include", "__clang_cuda_runtime_wrapper.h")
	return err
}

func (c *compilation) flags(side Side) ([]string, error) {
	flags := []string{
		"-std=gnu++17", "-w", "-ferror-limit=0", "-Wno-c++11-narrowing", "-Wno-register", "-Wno-address-of-temporary",
		"-nocudainc", "-nocudalib", "--cuda-feature=+ptx87", "-Xclang", "-target-sdk-version=12.8",
		"-isystem", c.dir, "-idirafter", filepath.Join(c.dir, "missing"), "-include", "irsift_cuda.h",
		"-ffile-prefix-map=" + c.dir + "=" + ownDir,
	}
	if c.toolkit.Root != "" {
		flags = append(flags, "-isystem", c.toolkit.Include, "-isystem", filepath.Join(c.toolkit.Include, "cccl"))
		// The wrapper includes "cuda.h" and others. Seen to lie among them, it gets those, and not a project's own.
		among := filepath.Join(c.toolkit.Include, "irsift_wrapper.h")
		flags = append(flags, "-Xclang", "-remap-file", "-Xclang", among+";"+c.wrapper, `-DIRSIFT_WRAPPER="`+among+`"`)
	}
	// Ours come after the user's, because the last one wins. -O2 without passes gives
	// IR that can be inlined, and nvcc does not use the types of accesses for aliasing.
	flags = slices.Concat(flags, c.Flags, side, []string{
		"--cuda-gpu-arch=" + c.Arch, "-O2", "-Xclang", "-disable-llvm-passes", "-fno-strict-aliasing", "-fno-discard-value-names",
		"-fdebug-compilation-dir=.", "-fuse-cuid=none", "-fno-color-diagnostics", "-emit-llvm", "-c", "-o", "-",
	})
	for path, file := range c.edited {
		edited := filepath.Join(c.dir, "edited", fmt.Sprint(file.number))
		if err := files.Write(edited, file.text); err != nil {
			return nil, err
		}
		flags = append(flags, "-Xclang", "-remap-file", "-Xclang", path+";"+edited)
	}
	if c.Builtin != nil {
		return append(flags, "-x", "cuda", "-"), nil
	}
	return append(flags, "-x", "cuda", files.Input{Path: c.Path}.Operand()), nil
}

func (c *compilation) failure(diagnostics string) error {
	const most = 40 // lines
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(diagnostics, c.dir, ownDir)), "\n")
	text := strings.Join(lines[:min(most, len(lines))], "\n")
	if len(c.Missing) > 0 {
		text += "\nThese headers were not found: " + strings.Join(c.Missing, ", ") + ". Pass their folders with -I after `--`."
	}
	if c.toolkit.Root == "" {
		text += "\nNo CUDA toolkit was found, and the built-in headers have only the basics; see --cuda-path."
	}
	return fault.Inputf("%s does not compile:\n%s", c.Path, text)
}
