package program

// This file builds programs, for `kernel run` and for `irsift nvcc`.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A Builder does what nvcc would, for the CPU.
type Builder struct {
	Host    *toolchain.Host
	Toolkit frontend.Toolkit
	Jobs    int
}

// FindToolkit returns the named toolkit, or else the first one found. A program needs a real one.
func FindToolkit(named string) (frontend.Toolkit, error) {
	toolkit, err := frontend.FindToolkit(named)
	if err == nil && toolkit.Root == "" {
		err = errs.Inputf("a whole program needs the headers of a CUDA toolkit, though no GPU or driver; " +
			"set CUDA_HOME, or see `irsift doctor` for how to install them")
	}
	return toolkit, err
}

// Make carries out a command. What that prints goes to stdout.
func (b Builder) Make(ctx context.Context, command frontend.Command, stdout io.Writer) error {
	for _, file := range command.Files {
		if files.Same(command.Output, file.Path) {
			return errs.Inputf("-o would replace the source %s", file.Path)
		}
	}
	switch {
	case command.Goal == frontend.Version:
		_, err := fmt.Fprintf(stdout, "irsift nvcc, which builds CUDA programs for the CPU\n%s\n", b.Toolkit.Release())
		return err
	case len(command.Files) == 0 && !slices.ContainsFunc(command.Link, frontend.IsLinked):
		return errs.Inputf("there is no input file")
	case command.Goal == frontend.Objects || command.Goal == frontend.Dependencies:
		return b.compileEach(ctx, command, stdout)
	case command.Goal == frontend.DeviceLink: // which is left to the run
		empty := files.Input{Path: "an empty file", Builtin: []byte{}}
		object, err := b.Host.Compile(ctx, empty, "c", "-c")
		if err != nil {
			return err
		}
		return files.Write(cmp.Or(command.Output, "a_dlink.o"), object)
	}
	return b.Link(ctx, command)
}

func (b Builder) object(ctx context.Context, file frontend.ProgramFile, flags ...string) ([]byte, error) {
	embed := func(bitcode []byte) ([]byte, error) {
		return host.Image{Bitcode: bitcode, Source: file.Source, Dir: files.Canonical("."), Toolkit: b.Toolkit}.Encode()
	}
	return file.Object(ctx, b.Host, b.Toolkit, embed, flags...)
}

func withExtension(path, extension string) string {
	return strings.TrimSuffix(path, filepath.Ext(path)) + extension
}

func (b Builder) compileEach(ctx context.Context, command frontend.Command, stdout io.Writer) error {
	if command.Output != "" && len(command.Files) > 1 {
		return errs.Inputf("-o names one output, and there are several sources")
	}
	for _, file := range command.Files {
		output := filepath.Join(command.OutputDir, withExtension(filepath.Base(file.Path), ".o"))
		if command.Goal == frontend.Objects {
			output = cmp.Or(command.Output, output)
		}
		result, err := b.object(ctx, file, dependencyFlags(command, output)...)
		switch {
		case err != nil:
		case command.Goal == frontend.Objects:
			err = files.Write(output, result)
		case command.Output != "":
			err = files.Write(command.Output, result)
		default:
			_, err = stdout.Write(result)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// dependencyFlags leave out system headers, since some of those are in a folder that will be gone.
func dependencyFlags(command frontend.Command, object string) (flags []string) {
	switch {
	case command.Goal == frontend.Dependencies:
		flags = []string{"-MM"}
	case command.WritesDependencies:
		flags = []string{"-MMD", "-MF", withExtension(object, ".d")}
	default:
		return nil
	}
	if !slices.Contains(command.DependencyFlags, "-MT") {
		flags = append(flags, "-MQ", object)
	}
	return append(flags, command.DependencyFlags...)
}

// Link compiles a command's sources, and makes an executable or a library of them and of its other inputs.
func (b Builder) Link(ctx context.Context, command frontend.Command) (err error) {
	dir, err := os.MkdirTemp("", "irsift-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	objects := make([]string, len(command.Files))
	err = b.Host.Parallel(ctx, b.Jobs, len(objects), func(ctx context.Context, _ *toolchain.Session, i int) error {
		file := command.Files[i]
		object, err := b.object(ctx, file)
		if err != nil {
			return err
		}
		objects[i] = filepath.Join(dir, fmt.Sprint(i), withExtension(filepath.Base(file.Path), ".o"))
		return files.Write(objects[i], object)
	})
	if err != nil {
		return err
	}
	inputs := slices.Concat(objects, command.Link)
	switch command.Goal {
	case frontend.StaticLibrary:
		return archive(ctx, cmp.Or(command.Output, "a.a"), inputs)
	case frontend.SharedLibrary:
		return host.LinkLibrary(ctx, b.Host, inputs, cmp.Or(command.Output, "a.out"))
	default:
		return host.Link(ctx, b.Host, b.Toolkit, inputs, cmp.Or(command.Output, "a.out"))
	}
}

func archive(ctx context.Context, output string, inputs []string) error {
	objects := slices.DeleteFunc(inputs, func(input string) bool { return filepath.Ext(input) != ".o" })
	if err := os.Remove(output); err != nil && files.Exists(output) {
		return err
	}
	ar := worker.Tool{Path: "ar", Args: append([]string{"qcs", "--", output}, objects...)}
	out, err := worker.Run(ctx, ar, worker.Limits{Time: toolchain.ToolTime})
	if err == nil && out.Status != 0 {
		return errs.Inputf("%s", strings.TrimSpace(out.Stderr))
	}
	return err
}
