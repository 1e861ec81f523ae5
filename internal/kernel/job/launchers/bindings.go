package launchers

import (
	"maps"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/hostcode"
	"github.com/irsift/irsift/internal/lazy"
)

// A binding is how Python calls a function.
type binding struct {
	imports, name string
}

var (
	// These match m.def("name", &function) and m.impl("name", TORCH_BOX(&function)), and the blocks that hold them.
	bindsFunction = lazy.Regexp(
		`\.(?:def|impl)\(\s*"(\w+)[^"]*"\s*,\s*(?:[\w:]*kCUDA\s*,\s*)?(?:\w+\(\s*)?&?\s*([\w:]+)`)
	opensBlock = lazy.Regexp(`(TORCH_LIBRARY\w*|PYBIND11_MODULE)\s*\(\s*(\w+)`)
)

// bindings are by the names that the C++ has for the functions.
type bindings map[string]binding

func (r Request) bindings() bindings {
	found := bindings{}
	for _, file := range r.Files {
		text := textOf(file.Path)
		for _, at := range bindsFunction().FindAllSubmatchIndex(text, -1) {
			if blocks := opensBlock().FindAllSubmatch(text[:at[0]], -1); len(blocks) > 0 {
				block := blocks[len(blocks)-1]
				inPython := string(text[at[2]:at[3]])
				inCpp := string(text[at[4]:at[5]])
				found[inCpp] = bindingIn(string(block[1]), string(block[2]), inPython)
			}
		}
	}
	return found
}

func bindingIn(macro, module, name string) binding {
	if module == "TORCH_EXTENSION_NAME" {
		module = frontend.ExtensionName
	}
	if macro == "PYBIND11_MODULE" {
		return binding{imports: "import " + module + "  # your build of it", name: module + "." + name}
	}
	return binding{imports: "# Import the package that loads the operator.", name: "torch.ops." + module + "." + name}
}

// of returns a function's binding. If the files have none, that is a guess.
func (all bindings) of(f hostcode.Function) (b binding, exists bool) {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if f.Matches(strings.TrimPrefix(name, "::")) {
			return all[name], true
		}
	}
	name := f.Template().Name
	return bindingIn("PYBIND11_MODULE", frontend.ExtensionName, name[strings.LastIndex(name, ":")+1:]), false
}

func (all bindings) has(f hostcode.Function) bool {
	_, exists := all.of(f)
	return exists
}
