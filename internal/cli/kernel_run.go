package cli

// This file has `kernel run` and `irsift nvcc`.

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/job/program"
	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
)

type programFlags struct {
	input   program.Input
	args    string
	timeout time.Duration
	// asProgram is set when a program that was started by itself has started irsift. Its arguments follow the "--".
	asProgram bool

	job    program.Job
	result program.Result
}

func (a *app) kernelRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [FILE... | EXECUTABLE] [-- COMPILER_FLAGS]",
		Short: "Run a whole CUDA program on the CPU, with every detector on",
		Long: `Build a CUDA program from its sources, and run it on the CPU with every detector on. It needs no GPU.
In place of sources, name an executable that 'irsift nvcc' has built, or any command that runs such
executables. The program's output passes through, or under --json goes to a file.`,
		Example: `  irsift kernel run main.cu solver.cu io.cpp --args '--steps 10' -- -Iinclude
  irsift kernel run -p build
  make NVCC="irsift nvcc" && irsift kernel run make --args test`,
	}
	var f programFlags
	flags := cmd.Flags()
	flags.StringVar(&f.args, "args", "", "the program's `ARGUMENTS`, quoted as for a shell")
	buildFlags(cmd, &f.input.BuildDir, &f.input.Arch, &f.input.CUDAPath)
	flags.DurationVar(&f.timeout, "timeout", program.DefaultTimeout,
		"roughly how long a launch may run with no thread finishing, before it is a hang")
	flags.BoolVar(&f.asProgram, "as-program", false, "")
	flags.Lookup("as-program").Hidden = true
	campaignCommand[program.Result]{
		needs:       kernel.Needs,
		hasTerminal: true,
		check:       f.check,
		load: func(ctx context.Context, host *toolchain.Host, jobs int) (job[program.Result], error) {
			f.job.KeepsOutput = a.json
			return &f.job, f.job.Build(ctx, host, jobs)
		},
		tested: func(r program.Result) bool { return r.Incomplete == "" },
		whyUntested: func(r program.Result) error {
			return errors.New("the program is not tested in full: " + r.Incomplete)
		},
		print: func(r program.Result) {
			f.result = r
			a.printProgram(r)
		},
	}.attach(a, cmd)
	runCampaign := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if f.asProgram {
			a.stdout = a.console // the program's own output may be going to a pipe
		}
		err := runCampaign(cmd, args)
		if closeErr := f.job.Close(); closeErr != nil {
			return closeErr
		}
		// Whoever started the program gets its own status, unless irsift has more to say.
		if f.asProgram && errors.Is(err, exitBadInput) && !f.result.WasStopped {
			return exitStatus(f.result.ExitStatus)
		}
		return err
	}
	return cmd
}

func (f *programFlags) check(cmd *cobra.Command, args []string) (err error) {
	if err := checkTimeout(f.timeout); err != nil {
		return err
	}
	if cmd.Flags().Changed("nats") {
		return errs.Inputf("a program runs on this machine, so --nats does not apply")
	}
	f.input.Operands, f.input.CompilerFlags = splitArgs(cmd, args)
	programArgs := shell.Split(f.args)
	if f.asProgram {
		programArgs = f.input.CompilerFlags
		f.input.CompilerFlags = nil
	}
	f.job.Program, err = f.input.Program()
	f.job.Args = programArgs
	f.job.IterationLimit = module.IterationLimit(f.timeout)
	return err
}

func (a *app) printProgram(result program.Result) {
	if len(result.Kernels) > 0 {
		a.printf("\n%v", result.Table())
	}
	a.printf("%s\n", result.Sentence())
}

func (a *app) nvccCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "nvcc ARGUMENT...",
		Short: "Build a CUDA program for the CPU, from nvcc's command line",
		Long: `Compile and link as nvcc does, but for the CPU, with every detector on. Run the executable as it is,
or with 'irsift kernel run' for the flags of a campaign. The link must go through this command too.`,
		Example: `  make NVCC="irsift nvcc"
  irsift nvcc -O2 -arch=sm_90 main.cu solver.cu -o solver && ./solver`,
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 || args[0] == "--help" || args[0] == "-h" {
				return cmd.Help()
			}
			command, err := frontend.ReadCommand(args)
			if err != nil {
				return err
			}
			toolkit, err := program.FindToolkit("")
			if err != nil {
				return err
			}
			return a.withHost(cmd.Context(), kernel.Needs, false, func(host *toolchain.Host) error {
				builder := program.Builder{Host: host, Toolkit: toolkit, Jobs: runtime.NumCPU()}
				return builder.Make(cmd.Context(), command, a.stdout)
			})
		},
	}
}
