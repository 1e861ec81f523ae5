package prepare

import (
	"os"
	"slices"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/target"
	"github.com/irsift/irsift/internal/kernel/triton"
)

// A Request says which kernels to work on.
type Request struct {
	Sources []frontend.Source
	Toolkit frontend.Toolkit
	Target  *target.Target // in place of the sources
	Kernel  string         // a name, or empty for all
	// Launched names the templates that launchers test. Only those with a manifest are selected.
	Launched []string
	Jobs     int
	// AnyMachine is set if the kernels may run on other machines, so that this one's hardware says nothing.
	AnyMachine bool
	// Defers leaves most kernels for a Queue to build.
	Defers bool
	// WithPTX builds for the GPU as well as for the CPU.
	WithPTX bool
	// OnlyLibdevice takes all maths from the toolkit's libdevice, so that tests can compare ours with it.
	OnlyLibdevice bool

	gpuArch string // of the GPU that the kernels are to run on, if any
}

// An Input is what a command line says about its kernels.
type Input struct {
	Operands      []string // files, folders, or one built target
	CompilerFlags []string
	BuildDir      string // that has a compile_commands.json
	Arch          string
	CUDAPath      string
	Python        string
	Kernel        string
	// Builtin is taken if the input names nothing.
	Builtin []frontend.Source
}

// NamesNothing reports whether there is neither an operand nor a build folder.
func (in Input) NamesNothing() bool { return len(in.Operands) == 0 && in.BuildDir == "" }

// Request finds the sources and the toolkit, or opens the built target.
func (in Input) Request() (Request, error) {
	if i := slices.IndexFunc(in.Operands, target.Exists); i >= 0 {
		return in.targetRequest(in.Operands[i])
	}
	sources, err := in.sources()
	if err != nil {
		return Request{}, err
	}
	toolkit, err := frontend.FindToolkit(in.CUDAPath)
	if err != nil {
		return Request{}, err
	}
	for i := range sources {
		if triton.IsPython(sources[i].Path) {
			sources[i].Python = in.Python
		}
	}
	if in.Arch != "" {
		if err := frontend.CheckArch(in.Arch); err != nil {
			return Request{}, err
		}
		for i := range sources {
			sources[i].Arch = in.Arch
			sources[i].Archs = nil
		}
	}
	return Request{Sources: sources, Toolkit: toolkit, Kernel: in.Kernel}, nil
}

func (in Input) targetRequest(dir string) (Request, error) {
	isAlone := len(in.Operands) == 1 && len(in.CompilerFlags) == 0
	if !isAlone || in.BuildDir != "" || in.Arch != "" || in.CUDAPath != "" {
		return Request{}, errs.Inputf("%s is a built target, so it takes no other input, "+
			"no compiler flags, and none of -p, --arch and --cuda-path", dir)
	}
	t, err := target.Open(dir)
	if err != nil {
		return Request{}, err
	}
	return Request{Target: t, Toolkit: t.Toolkit, Kernel: in.Kernel}, nil
}

func (in Input) sources() ([]frontend.Source, error) {
	if in.NamesNothing() {
		if in.Builtin == nil || len(in.CompilerFlags) > 0 {
			return nil, errs.Inputf("name a .cu file, or a build folder with -p")
		}
		return in.Builtin, nil
	}
	var inputs []files.Input
	for _, operand := range in.Operands {
		// A file is taken whatever its extension, since kernels also live in headers.
		if info, err := os.Stat(operand); err == nil && !info.IsDir() {
			inputs = append(inputs, files.Input{Path: operand})
			continue
		}
		found, err := files.Expand(operand, ".cu")
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, found...)
	}
	return frontend.Sources(inputs, in.BuildDir, in.CompilerFlags)
}

// needSources rejects a built target.
func (r Request) needSources() error {
	if r.Target != nil {
		return errs.Inputf("this command needs source files, and that is a built target")
	}
	return nil
}
