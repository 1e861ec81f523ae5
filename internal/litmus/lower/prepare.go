package lower

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/mlir"
)

const nowhere = "loc(unknown)"

// Prepare returns a program in the form that the stock tools are given.
func Prepare(program string, target Target) ([]byte, error) {
	input, problem, err := parseAndPrepare(program, target)
	if problem != nil {
		return nil, errors.New(problem.Message)
	}
	return input, err
}

func parseAndPrepare(program string, target Target) ([]byte, *Problem, error) {
	module, err := mlir.Parse(program)
	if err != nil {
		return nil, nil, fmt.Errorf("internal error: a program is not in generic form: %w", err)
	}
	input, problem := prepare(module, target)
	return input, problem, nil
}

// prepare changes the module into what the pipeline can take, and prints it.
func prepare(module *mlir.Op, target Target) ([]byte, *Problem) {
	if problem := atomicsOnPointers(module); problem != nil {
		return nil, problem
	}
	// With no layout an i64 is 4-aligned, and its atomics become calls that take a lock.
	module.Attributes.Set("llvm.data_layout", strconv.Quote(target.DataLayout))
	module.Attributes.Set("llvm.target_triple", strconv.Quote(target.Triple))

	// What has no location would get its place in the batch, which would pass for a line of the user's.
	for op := range module.All() {
		op.Location = cmp.Or(op.Location, nowhere)
	}
	return []byte(blockHeader().ReplaceAllStringFunc(module.String(), locateArguments)), nil
}

var (
	blockHeader         = lazy.Regexp(`(?m)^ *\^bb\d+\(.*$`)
	stringOrArgumentEnd = lazy.Regexp(`"(\\.|[^"\\])*"|, %|\):$`)
)

// locateArguments works on text because package mlir keeps no location for a block's arguments.
func locateArguments(header string) string {
	return stringOrArgumentEnd().ReplaceAllStringFunc(header, func(match string) string {
		if strings.HasPrefix(match, `"`) {
			return match
		}
		return " " + nowhere + match
	})
}
