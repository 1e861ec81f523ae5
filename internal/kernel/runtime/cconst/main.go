// Cconst copies the constants of Go files into C headers, so that Go is the one source of the
// numbers that it shares with the kernel runtimes. It is run by go generate:
//
//	cconst NAME.go...
//
// Each const declaration of NAME.go becomes an enum between two marker lines of runtime/NAME.h.
// OutOfBounds is called OUT_OF_BOUNDS there, unless its line ends in a comment such as "C: NAME".
// Constants of one named type become a typedef, which the same comment on the type can rename.
package main

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	beginMarker = "// BEGIN GENERATED"
	endMarker   = "// END GENERATED\n"
)

func main() {
	for _, source := range os.Args[1:] {
		text, err := updatedHeader(source)
		if err != nil {
			log.Fatal(err)
		}
		if err := os.WriteFile(headerPath(source), []byte(text), 0o666); err != nil {
			log.Fatal(err)
		}
	}
}

func headerPath(source string) string {
	dir, name := filepath.Split(source)
	return filepath.Join(dir, "runtime", strings.TrimSuffix(name, ".go")+".h")
}

// updatedHeader returns what the header of a Go file should hold.
func updatedHeader(source string) (string, error) {
	old, err := os.ReadFile(headerPath(source))
	if err != nil {
		return "", err
	}
	before, rest, _ := strings.Cut(string(old), beginMarker)
	_, after, found := strings.Cut(rest, endMarker)
	if !found {
		return "", fmt.Errorf("%s lacks the lines %q and %q", headerPath(source), beginMarker, endMarker)
	}
	enums, err := translate(source)
	if err != nil {
		return "", err
	}
	notice := " from " + filepath.Base(source) + ", which explains the constants. Edit that, and run go generate.\n"
	return before + beginMarker + notice + enums + endMarker + after, nil
}

// translate returns the constants of a Go file as C.
func translate(source string) (string, error) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, source, nil, parser.ParseComments)
	if err != nil {
		return "", err
	}
	// The file is checked without the rest of its package, so errors are expected.
	// One that matters leaves a constant without a value.
	config := types.Config{Importer: importer.ForCompiler(positions, "gc", exportData), Error: func(error) {}}
	pkg, _ := config.Check(source, positions, []*ast.File{file}, nil)

	t := translator{scope: pkg.Scope(), names: cNames(file)}
	for _, decl := range file.Decls {
		if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.CONST {
			if err := t.writeEnum(group); err != nil {
				return "", fmt.Errorf("%s: %w", source, err)
			}
		}
	}
	return t.out.String(), nil
}

// exportData has the go command compile an imported package.
func exportData(pkg string) (io.ReadCloser, error) {
	path, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", pkg).Output()
	if err != nil {
		return nil, err
	}
	return os.Open(string(bytes.TrimSpace(path)))
}

var (
	explicitName = regexp.MustCompile(`\bC: (\w+)`)
	wordBoundary = regexp.MustCompile(`([a-z])([A-Z])`)
)

// cNames returns what C calls each constant and type of the file.
func cNames(file *ast.File) map[string]string {
	names := map[string]string{}
	add := func(goName, cName string, comment *ast.CommentGroup) {
		if match := explicitName.FindStringSubmatch(comment.Text()); match != nil {
			cName = match[1]
		}
		names[goName] = cName
	}
	for node := range ast.Preorder(file) {
		switch spec := node.(type) {
		case *ast.TypeSpec:
			add(spec.Name.Name, spec.Name.Name, spec.Comment)
		case *ast.ValueSpec:
			name := spec.Names[0].Name
			add(name, strings.ToUpper(wordBoundary.ReplaceAllString(name, "${1}_$2")), spec.Comment)
		}
	}
	return names
}

type translator struct {
	scope *types.Scope
	names map[string]string
	out   strings.Builder
}

func (t *translator) writeEnum(group *ast.GenDecl) error {
	var members, typeName string
	for _, spec := range group.Specs {
		c := t.scope.Lookup(spec.(*ast.ValueSpec).Names[0].Name).(*types.Const)
		value, ok := constant.Uint64Val(constant.ToInt(c.Val()))
		if !ok {
			return fmt.Errorf("%s is not an unsigned integer", c.Name())
		}
		if value > math.MaxInt32 { // the members of a C enum are ints
			fmt.Fprintf(&t.out, "#define %s %#xull\n", t.names[c.Name()], value)
			continue
		}
		members += fmt.Sprintf("  %s = %d,\n", t.names[c.Name()], value)
		if named, ok := c.Type().(*types.Named); ok {
			typeName = t.names[named.Obj().Name()]
		}
	}
	switch {
	case typeName != "":
		fmt.Fprintf(&t.out, "typedef enum {\n%s} %s;\n", members, typeName)
	case members != "":
		fmt.Fprintf(&t.out, "enum {\n%s};\n", members)
	}
	return nil
}
