package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
)

// An outputFile is the value of a flag that names a file to write.
type outputFile struct {
	path *string
	kind files.Kind
}

func (o outputFile) String() string { return *o.path }
func (o outputFile) Type() string   { return "string" }

func (o outputFile) Set(path string) error {
	*o.path = path
	return nil
}

// checkOutputs rejects, before any work is done, an output that would replace a file of
// another kind, an input, or another output.
func checkOutputs(cmd *cobra.Command, operands []string) (firstErr error) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		output, isOutput := flag.Value.(outputFile)
		if !isOutput || *output.path == "" {
			return
		}
		err := output.kind.Check(*output.path)
		if use := otherUse(cmd, flag, operands); use != "" {
			err = errs.Inputf("%s is also given as %s, which it would replace; choose another name", *output.path, use)
		}
		if err != nil && firstErr == nil {
			firstErr = fmt.Errorf("--%s: %w", flag.Name, err)
		}
	})
	return firstErr
}

// otherUse returns what else on the command line names the output's file, or "".
func otherUse(cmd *cobra.Command, output *pflag.Flag, operands []string) (use string) {
	note := func(name string, paths []string) {
		for _, path := range paths {
			if path != "" && files.Same(path, output.Value.String()) {
				use = name
			}
		}
	}
	note("an input", operands)
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		placeholder, _ := pflag.UnquoteUsage(flag)
		if flag == output || placeholder != "FILE" {
			return
		}
		paths := []string{flag.Value.String()}
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			paths = list.GetSlice()
		}
		note("--"+flag.Name, paths)
	})
	return use
}

// A checkedWriter keeps its first error, so that printing need not be checked line by line.
type checkedWriter struct {
	out io.Writer
	err error
}

func (w *checkedWriter) Write(text []byte) (written int, err error) {
	if w.err == nil {
		if written, err = w.out.Write(text); err != nil {
			w.err = fmt.Errorf("cannot write to standard output: %w", err)
		}
	}
	return written, w.err
}
