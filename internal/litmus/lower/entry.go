package lower

import (
	"strings"

	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/mlir"
)

// entryType matches a function without arguments, of the func dialect or of LLVM's, where several results are a struct.
var entryType = lazy.Regexp(`^(?:\(\) -> (?:\((.+)\)|([^(].*))|` +
	`!llvm\.func<(?:struct<\((.+)\)>|(.+)) \(\)>)$`)

// Entry returns a program's main and the types of its outcome, or nil if no main takes nothing and returns one.
func Entry(module *mlir.Op) (main *mlir.Op, results []string) {
	for op := range module.All() {
		if op.Properties.Get("sym_name") != `"main"` || len(op.Regions) == 0 || len(op.Regions[0].Blocks) == 0 {
			continue
		}
		match := entryType().FindStringSubmatch(op.Properties.Get("function_type"))
		if match == nil {
			continue
		}
		types := strings.Join(match[1:], "") // only one of the groups matches
		if types != "void" {
			return op, strings.Split(types, ", ")
		}
	}
	return nil, nil
}
