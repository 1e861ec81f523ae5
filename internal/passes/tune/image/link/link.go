// Package link repeats a build's link with other code in place of its objects.
//
// The launcher attaches each file's unoptimised bitcode to its ordinary object. A tuned link then has three steps:
//
//	Merge    lld resolves symbols as for -flto, with the bitcode in place of the objects, and writes one module
//	compile  package lto makes one object of that
//	Finish   lld links again, with that object in place of those that were merged
//
// A file that must not be merged, and all that was not compiled through the launcher, is linked as it is.
package link

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/passes/command"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A Link is a run of the linker. It holds the build's own inputs, so that it can be repeated after they are gone.
type Link struct {
	Dir    string
	Driver []string // the user's command
	Env    []string // that GCC's driver gives its linker
	Linker string
	Args   []string // without the output
	Output string
	Inputs []Input
	Script Script
	// Rewritten is set if the inputs are no longer what their files have.
	Rewritten bool
}

// An Input is an object or an archive on the linker's command line.
type Input struct {
	Arg       int    // the index of the argument that names it
	Path      string // as the linker's messages and scripts know it
	IsArchive bool
	Objects   []Object
}

// An Object is an object file, or a member of an archive.
type Object struct {
	Name       string // its path, or its name in the archive
	Content    []byte // without the attachment
	Attachment *Attachment
}

// UsesLLD reports whether the linker is lld.
func (l *Link) UsesLLD() bool { return strings.HasPrefix(filepath.Base(l.Linker), "ld.lld") }

// IsLinker reports whether a program is a linker, and not a compiler.
func IsLinker(program string) bool { return linkerName().MatchString(filepath.Base(program)) }

// Signature is a hash of the names of the sources, by which an image is known in another build folder.
func (l *Link) Signature() string {
	var names []string
	for _, object := range l.Objects() {
		if object.Attachment != nil {
			names = append(names, filepath.Base(object.Source()))
		}
	}
	slices.Sort(names)
	return cache.Key(names...)[:8]
}

// Objects returns those of all the inputs.
func (l *Link) Objects() (all []*Object) {
	for _, input := range l.Inputs {
		for i := range input.Objects {
			all = append(all, &input.Objects[i])
		}
	}
	return all
}

// HasBitcode reports whether the link does link-time optimisation as it is.
func (l *Link) HasBitcode() bool {
	return slices.ContainsFunc(l.Objects(), func(o *Object) bool { return isBitcode(o.Content) })
}

// WithLinker returns a copy for another linker, without the arguments that only this one takes.
// The caller may change its objects, which are then linked in place of the files.
func (l *Link) WithLinker(linker string, unwanted *regexp.Regexp) *Link {
	other := *l
	other.Linker = linker
	other.Rewritten = true
	other.Args = slices.Clone(l.Args)
	for i, arg := range other.Args {
		if unwanted.MatchString(arg) {
			other.Args[i] = ""
		}
	}
	other.Inputs = slices.Clone(l.Inputs)
	for i, input := range other.Inputs {
		other.Inputs[i].Objects = slices.Clone(input.Objects)
	}
	return &other
}

// ErrNoLink is Read's for a command that does not link a program.
var ErrNoLink = errors.New("it does not link a program")

// Read returns the link that a command would run in a folder. The command is a compiler's, or a linker's own.
func Read(ctx context.Context, dir string, args []string) (*Link, error) {
	l := &Link{Dir: dir, Driver: args, Output: "a.out"}
	args, err := l.linkerCommand(ctx)
	if err != nil {
		return nil, err
	}
	l.Linker = args[0]
	args, err = command.Expand(dir, args[1:])
	if err != nil {
		return nil, err
	}
	for ; len(args) > 0; args = args[1:] {
		switch arg := args[0]; {
		case arg == "-r" || arg == "--relocatable":
			return nil, ErrNoLink
		case len(args) > 1 && arg == "-o":
			l.Output = args[1]
			args = args[1:]
		case len(args) > 1 && joinedForms[arg] != "":
			l.Args = append(l.Args, joinedForms[arg]+args[1])
			args = args[1:]
		default:
			l.Args = append(l.Args, arg)
		}
	}
	return l, l.readInputs()
}

// joinedForms has the flags that name a file or a symbol in the next word, and how to write them as one.
var joinedForms = map[string]string{
	"-L": "-L", "-l": "-l", "-T": "--script=", "--script": "--script=", "-Map": "-Map=", "--Map": "-Map=",
	"-R": "-R", "--just-symbols": "--just-symbols=", "--dependency-file": "--dependency-file=",
	"--out-implib": "--out-implib=", "--in-implib": "--in-implib=", "-plugin": "--plugin=",
	"-e": "--entry=", "--entry": "--entry=", "-dynamic-linker": "--dynamic-linker=",
}

// linkerCommand asks a compiler what it would run. The link is the last job that it prints.
func (l *Link) linkerCommand(ctx context.Context) ([]string, error) {
	args := l.Driver
	if IsLinker(args[0]) {
		return args, nil
	}
	driver := worker.Tool{Path: args[0], Args: append([]string{"-###"}, args[1:]...), Dir: l.Dir}
	out, err := worker.Run(ctx, driver, worker.Limits{Time: toolchain.ToolTime})
	if err != nil {
		return nil, err
	}
	var job []string
	for line := range strings.Lines(out.Stderr) {
		if strings.HasPrefix(line, " ") {
			job = shell.Split(line)
		}
		if gccVariable().MatchString(line) {
			l.Env = append(l.Env, strings.TrimSpace(line))
		}
	}
	if out.Status != 0 || len(job) == 0 || !IsLinker(job[0]) {
		return nil, ErrNoLink
	}
	return job, nil
}

var (
	linkerName  = lazy.Regexp(`(^|-)(ld(\..+)?|collect2)$`)
	gccVariable = lazy.Regexp(`^(COLLECT_\w+|COMPILER_PATH|LIBRARY_PATH)=`)
)

// readInputs keeps the objects, and the archives that have any attachment or bitcode, and reads the scripts.
func (l *Link) readInputs() error {
	static := false
	for i, arg := range l.Args {
		var path string
		switch {
		case arg == "-Bstatic" || arg == "-static" || arg == "-Bdynamic":
			static = arg != "-Bdynamic"
		case strings.HasPrefix(arg, "-l"):
			path = l.findLibrary(arg[2:], static)
		case strings.HasPrefix(arg, "--script="):
			l.readScript(strings.TrimPrefix(arg, "--script="), 0)
		case strings.HasPrefix(arg, "-T"):
			l.readScript(arg[2:], 0)
		case !strings.HasPrefix(arg, "-"):
			path = arg
		}
		if err := l.readInput(i, path); err != nil {
			return err
		}
	}
	return nil
}

func (l *Link) readInput(arg int, path string) error {
	content, err := os.ReadFile(files.Resolve(l.Dir, path))
	if err != nil {
		return nil //nolint:nilerr // it is the value of a flag, or else the linker will say that it is missing
	}
	if utf8.Valid(content) && !isArchive(content) {
		l.readScript(path, 0)
		return nil
	}
	objects, err := ReadObjects(files.Resolve(l.Dir, path), content)
	if err != nil {
		return errs.Inputf("%s %w", path, err)
	}
	input := Input{Arg: arg, Path: path, IsArchive: isArchive(content), Objects: objects}
	if !input.IsArchive {
		objects[0].Name = path
	}
	mayBeMerged := func(o Object) bool { return o.Attachment != nil || isBitcode(o.Content) }
	if filepath.Ext(path) == ".o" || slices.ContainsFunc(objects, mayBeMerged) {
		l.Inputs = append(l.Inputs, input)
	}
	return nil
}

// ReadObjects returns the members of an archive, or else the file itself.
func ReadObjects(path string, content []byte) (objects []Object, err error) {
	members := []member{{name: path, content: content}}
	if isArchive(content) {
		members, err = readArchive(path, content)
	}
	for _, m := range members {
		object := Object{Name: m.name}
		object.Content, object.Attachment = detach(m.content)
		objects = append(objects, object)
	}
	return objects, err
}

// findLibrary returns the file that -lNAME stands for, or "".
func (l *Link) findLibrary(name string, static bool) string {
	if exact, isExact := strings.CutPrefix(name, ":"); isExact {
		return l.search(exact)
	}
	if static {
		return l.search("lib" + name + ".a")
	}
	if path := l.search("lib"+name+".so", "lib"+name+".a"); strings.HasSuffix(path, ".a") {
		return path
	}
	return ""
}

// search returns the first of the names in the first folder of -L that has any, or "".
func (l *Link) search(names ...string) string {
	for _, arg := range l.Args {
		dir, isFolder := strings.CutPrefix(arg, "-L")
		for _, name := range names {
			if path := dir + "/" + name; isFolder && files.Exists(files.Resolve(l.Dir, path)) {
				return path
			}
		}
	}
	return ""
}

func (l *Link) readScript(path string, depth int) {
	const maxDepth = 16
	if !files.Exists(files.Resolve(l.Dir, path)) {
		path = l.search(path)
	}
	text, err := os.ReadFile(files.Resolve(l.Dir, path))
	if err != nil || depth > maxDepth {
		return // the linker will complain
	}
	for _, included := range l.Script.add(string(text)) {
		l.readScript(included, depth+1)
	}
}

// Files returns the paths of the objects and archives on the command line, whoever compiled them.
func (l *Link) Files() (paths []string) {
	for _, arg := range l.Args {
		if name, isLibrary := strings.CutPrefix(arg, "-l"); isLibrary {
			arg = l.findLibrary(name, true)
		}
		if path := files.Resolve(l.Dir, arg); arg != "" && files.Exists(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// A Failure is a link that the linker refused.
type Failure struct{ Stderr string }

func (f *Failure) Error() string {
	return fmt.Sprint("the link failed:\n", strings.TrimSpace(f.Stderr))
}
