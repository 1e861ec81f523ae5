package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/examples"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
)

// splitArgs separates a command's operands from the compiler flags after "--".
func splitArgs(cmd *cobra.Command, args []string) (operands, compilerFlags []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}

// sharedWithClang has the long flags that both irsift and clang have.
var sharedWithClang = []string{"target", "cuda-path", "output"}

// checkCompilerFlags rejects a flag of irsift's that was put after "--" by mistake.
func checkCompilerFlags(cmd *cobra.Command, args []string) error {
	_, words := splitArgs(cmd, args)
	for _, word := range words {
		flag, _, _ := strings.Cut(word, "=")
		name, long := strings.CutPrefix(flag, "--")
		if long && cmd.Flags().Lookup(name) != nil && !slices.Contains(sharedWithClang, name) {
			return errs.Inputf("%s is a flag of irsift's, so put it before the --; "+
				"what follows that goes to the compiler", flag)
		}
	}
	return nil
}

// resolveInputs turns files, folders and the names of the job's built-in
// examples into inputs. No operands mean all the examples.
func resolveInputs(job string, operands, extensions []string) ([]files.Input, error) {
	builtin := examples.Of(job, extensions...)
	if len(operands) == 0 {
		return builtin, nil
	}
	var names []string
	for _, example := range builtin {
		names = append(names, strings.TrimSuffix(example.Path, filepath.Ext(example.Path)))
	}
	var inputs []files.Input
	seen := map[string]bool{}
	for _, operand := range operands {
		found, err := files.Expand(operand, extensions...)
		if errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(operand, "./") {
			if i := slices.Index(names, operand); i >= 0 {
				found = builtin[i : i+1]
				err = nil
			} else {
				err = fmt.Errorf("%w, and no built-in example: those are %s", err, strings.Join(names, ", "))
			}
		}
		if err != nil {
			return nil, err
		}
		for _, input := range found {
			if path := filepath.Clean(input.Path); !seen[path] {
				seen[path] = true
				inputs = append(inputs, input)
			}
		}
	}
	return inputs, nil
}
