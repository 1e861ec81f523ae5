package cli

import (
	"os"
	"os/exec"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
)

func (a *app) ccCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "cc CLANG ARGUMENT...",
		Short: "Compile with the pipelines that passes tune found",
		Long: `A compiler launcher. It compiles a file as ` + launcher.FileName + ` says, which it looks for
above the source and then above the current folder; ` + launcher.TuningVariable + ` names another, or
if empty none. Any other command runs as it is. So does one whose -O level, flags or
compiler are not those tuned, with a warning. A file that has changed, or whose pipeline
is not safe for it, gets plain -Oz and a warning. The exit status is the compiler's.`,
		Example: `  make CC="irsift cc clang"
  cmake -B build -DCMAKE_C_COMPILER=clang "-DCMAKE_C_COMPILER_LAUNCHER=irsift;cc"`,
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && (args[0] == "--help" || args[0] == "-h") {
				return cmd.Help()
			}
			if len(args) == 0 {
				return errs.Inputf("cc needs a compiler, as in `irsift cc clang -c main.c`")
			}
			compiler, err := exec.LookPath(args[0])
			if err != nil {
				return errs.Inputf("cc needs a compiler first, as in `irsift cc clang -c main.c`: %w", err)
			}
			status, handled, err := launcher.Launch(cmd.Context(), args)
			switch {
			case err != nil:
				return err
			case handled:
				return exitStatus(status)
			}
			// The compiler takes this process's place, so that it has the signals and the terminal.
			return syscall.Exec(compiler, args, os.Environ())
		},
	}
}
