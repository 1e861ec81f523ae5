package command

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// Object runs the line's own compiler with more flags, and leaves the build as it is.
// The object is nil if the compiler is missing, or refuses.
func (l Line) Object(ctx context.Context, flags ...string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "irsift-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	output := filepath.Join(dir, "object.o")
	// These would replace the project's own files, such as an assembler listing.
	writesFile := func(flag string) bool { return strings.HasPrefix(flag, "-Wa,-a") || SideOutput().MatchString(flag) }
	args := slices.Concat(slices.DeleteFunc(slices.Clone(l.Flags), writesFile), flags)
	args = append(args, "-w", "-c", "-x", l.Language, files.Input{Path: l.Source}.Operand(), "-o", output)
	compiler := worker.Tool{Path: l.Executable(), Dir: l.Dir, Args: args}
	_, _ = worker.Run(ctx, compiler, worker.Limits{Time: toolchain.ToolTime}) // if it fails, there is no object
	object, _ := os.ReadFile(output)
	return object, ctx.Err()
}

// ShellCommand returns a command with which a person sees the compiler's diagnostics.
func (l Line) ShellCommand() string {
	compile := slices.Concat([]string{l.Compiler}, l.Flags, []string{"-c", l.Source, "-o", os.DevNull})
	return shell.Join("cd", l.Dir) + " && " + shell.Join(compile...)
}

// NeedsLTO reports whether a flag turns on link-time optimisation, or is an error without it.
func NeedsLTO(flag string) bool {
	name, _, _ := strings.Cut(flag, "=")
	return slices.Contains([]string{"-flto", "-fwhole-program-vtables", "-fvirtual-function-elimination"}, name)
}

// MachineFlags returns the flags that can change a compiler's headers or its sizes of types.
func MachineFlags(flags []string) []string {
	return slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return !machineFlag().MatchString(flag) })
}
