package manifest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
)

// Version is that of the format, which a manifest may state.
const Version = "1"

// Read reads a manifest: YAML with one document for each kernel, or GUnit's JSON.
func Read(path string) ([]Spec, error) {
	text, err := files.Input{Path: path}.Read()
	if err != nil {
		return nil, err
	}
	return Parse(path, string(text))
}

// Parse is Read for text. Files that it names are relative to path.
func Parse(path, text string) (specs []Spec, err error) {
	defer catch(path, &err)
	for _, document := range parseDocuments(text) {
		if document.get("schema_version").given() {
			specs = append(specs, readGUnit(path, document)...)
			continue
		}
		spec := readSpec(path, document)
		i := slices.IndexFunc(specs, func(s Spec) bool {
			return s.Kernel.Value == spec.Kernel.Value && s.IsLauncher == spec.IsLauncher
		})
		if i >= 0 {
			failf(spec.Line, "the document at line %d is for the same kernel; give each its own `kernel:`",
				specs[i].Line)
		}
		specs = append(specs, spec)
	}
	if len(specs) == 0 {
		failf(1, "the manifest is empty; `irsift kernel init` drafts one")
	}
	return specs, nil
}

func readSpec(path string, n node) Spec {
	n.only("a manifest", "kernel", "launcher", "args", "block", "grid", "shared_bytes", "variables", "require",
		"same_output", "reference", "tolerance", "let", "version", "num_warps")
	if version := n.get("version").text(); version.Given() && version.Value != Version {
		failf(version.Line, "this irsift reads manifests of version %s, not %s", Version, version.Value)
	}
	spec := Spec{
		File:       path,
		Line:       n.Line,
		Kernel:     n.get("kernel").text(),
		Lets:       readLets(n.get("let")),
		Launch:     readLaunch(n),
		Warps:      readRange(n.get("num_warps")),
		Require:    texts(n.get("require").list()),
		SameOutput: n.get("same_output").boolean(),
		Tolerance:  readTolerance(n.get("tolerance")),
	}
	dir := filepath.Dir(path)
	spec.Args = slices.Concat(readArgs(dir, n.get("args")), readArgs(dir, n.get("variables")))
	if reference := n.get("reference"); reference.isMap {
		reference.only("reference", "kernel", "block", "grid", "shared_bytes")
		spec.Reference = reference.get("kernel").text()
		spec.ReferenceLaunch = readLaunch(reference)
		if !spec.Reference.Given() {
			failf(reference.Line, "reference needs a kernel")
		}
	} else {
		spec.Reference = reference.text()
	}
	if launcher := n.get("launcher").text(); launcher.Given() {
		checkLauncherKeys(n)
		spec.Kernel = launcher
		spec.IsLauncher = true
	}
	return spec
}

var identifier = lazy.Regexp(`^[A-Za-z_]\w*$`)

func readLets(n node) (lets []Arg) {
	if n.given() && !n.isMap {
		failf(n.Line, "let must be a map from names to ranges")
	}
	for i, name := range n.keys {
		if !identifier().MatchString(name.Value) {
			failf(name.Line, "%q cannot name a variable: use letters, digits and _", name.Value)
		}
		let := Arg{Name: name, Range: readRange(n.items[i])}
		if !let.Range.Given() {
			failf(name.Line, "%s needs a range, such as {min: 1, max: 64}", name.Value)
		}
		lets = append(lets, let)
	}
	return lets
}

func readLaunch(n node) (launch Launch) {
	for _, shape := range n.get("block").choices() {
		launch.Blocks = append(launch.Blocks, readShape(shape))
	}
	launch.Grid = readShape(n.get("grid"))
	launch.SharedBytes = readRange(n.get("shared_bytes"))
	return launch
}

func readShape(n node) (shape []Range) {
	for _, dimension := range n.list() {
		shape = append(shape, readRange(dimension))
	}
	if len(shape) > 3 || n.isList && len(shape) == 0 {
		failf(n.Line, "a shape has one to three dimensions; for a choice of sizes, write {values: [...]}")
	}
	return shape
}

// readRange reads an expression, a list of them, or a map with min, max or values.
func readRange(n node) Range {
	if !n.isMap {
		return Range{Values: texts(n.choices())}
	}
	return rangeOf(n.only("a range", "min", "max", "values"))
}

func rangeOf(n node) Range {
	r := Range{Min: n.get("min").text(), Max: n.get("max").text(), NaN: n.get("nan").boolean()}
	r.Values = texts(slices.Concat(n.get("values").choices(), n.get("value").choices()))
	if len(r.Values) > 0 && (r.Min.Given() || r.Max.Given()) {
		failf(r.Values[0].Line, "give either values, or min and max")
	}
	if nan := n.get("nan"); nan.given() && !r.NaN && !r.Given() {
		return anyButNaN(nan.Line)
	}
	return r
}

func anyButNaN(line int) Range {
	return Range{Min: Text{Value: "-inf", Line: line}, Max: Text{Value: "inf", Line: line}}
}

func readTolerance(n node) *Tolerance {
	switch {
	case !n.given():
		return nil
	case n.isMap:
		n.only("tolerance", "absolute", "relative")
		return &Tolerance{Absolute: n.get("absolute").number(), Relative: n.get("relative").number()}
	default:
		return &Tolerance{Absolute: n.number(), Relative: n.number()}
	}
}

var argKeys = []string{
	"min", "max", "values", "value", "nan", "length", "bytes", "role", "type", "fields",
	"nullable", "alias", "may_alias", "offset", "offset_bytes", "sorted", "offsets", "unique", "file", "tolerance",
	"finite", "each", "shape", "strides", "memory",
}

func readArgs(dir string, n node) (args []Arg) {
	if n.given() && !n.isMap {
		failf(n.Line, "expected a map from names to what they may be")
	}
	for i, key := range n.keys {
		args = append(args, readArg(dir, key, n.items[i]))
	}
	return args
}

func readArg(dir string, name Text, n node) Arg {
	switch {
	case n.Value == "null" || n.Value == "nullptr":
		return Arg{Name: name, Null: n.at("always")}
	case !n.isMap:
		return Arg{Name: name, Range: readRange(n)}
	}
	n.only(name.Value, argKeys...)
	for _, pair := range [][2]string{{"length", "bytes"}, {"offset", "offset_bytes"}, {"alias", "may_alias"}} {
		if second := n.get(pair[1]); second.given() && n.get(pair[0]).given() {
			failf(second.Line, "give %s either %s or %s", name.Value, pair[0], pair[1])
		}
	}
	arg := Arg{
		Name:        name,
		Range:       rangeOf(n),
		Fields:      readArgs(dir, n.get("fields")),
		Length:      readRange(n.get("length")),
		Bytes:       readRange(n.get("bytes")),
		Offset:      readRange(n.get("offset")),
		OffsetBytes: readRange(n.get("offset_bytes")),
		Role:        n.get("role").text(),
		Alias:       n.get("alias").text(),
		MayAlias:    n.get("may_alias").text(),
		Tolerance:   readTolerance(n.get("tolerance")),
		Finite:      n.get("finite").boolean(),
	}
	if types := n.get("type"); types.isList {
		arg.Types = texts(types.choices())
	} else {
		arg.Type = types.text()
	}
	arg.Memory = readMemory(n.get("memory"))
	roles := []string{"in", "out", "inout"}
	if arg.Role.Given() && !slices.Contains(roles, arg.Role.Value) {
		failf(arg.Role.Line, "unknown role %q; the roles are %s", arg.Role.Value, strings.Join(roles, ", "))
	}
	if n.get("nullable").boolean() {
		arg.Null = n.at("maybe")
	}
	arg.Order, arg.Except = readOrder(name, n)
	arg.Shape, arg.Strides = readTensor(n)
	if each := n.get("each"); each.given() {
		arg.Each = new(readArg(dir, each.at(name.Value+anyElement), each))
	}
	if file := n.get("file").text(); file.Given() {
		arg.Content = readContent(dir, file)
	}
	return arg
}

func readOrder(name Text, n node) (found Order, except Text) {
	for _, order := range []Order{Sorted, Unique, Offsets} {
		switch value := n.get(string(order)); {
		case order == Unique && value.isMap:
			except = value.only("unique", "except").get("except").text()
			if !except.Given() {
				failf(value.Line, "unique is true, or names its padding value, as in {except: -1}")
			}
		case !value.boolean():
			continue
		}
		if found == Unique || order == Unique && found != "" {
			failf(n.Line, "%s cannot be both unique and sorted", name.Value)
		}
		found = order
	}
	return found, except
}

func readTensor(n node) (shape []Range, strides Text) {
	for _, size := range n.get("shape").choices() {
		shape = append(shape, readRange(size))
	}
	strides = n.get("strides").text()
	if !strides.Given() {
		return shape, Text{} // with no line, so that it is not stored
	}
	if strides.Value != contiguousStrides && strides.Value != anyStrides {
		failf(strides.Line, "strides are %s or %s, not %q", contiguousStrides, anyStrides, strides.Value)
	}
	return shape, strides
}

// MaxContent is the most bytes of a buffer that a case can spell out.
const MaxContent = 16 << 20

func readContent(dir string, file Text) []byte {
	path := file.Value
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	info, err := os.Stat(path)
	if err == nil && (!info.Mode().IsRegular() || info.Size() == 0 || info.Size() > MaxContent) {
		failf(file.Line, "%s must be a file of 1 byte to %d MiB", path, MaxContent>>20)
	}
	content, err := os.ReadFile(path) // raw bytes, which may well start like a byte-order mark
	if err != nil {
		failf(file.Line, "%v", err)
	}
	return content
}
