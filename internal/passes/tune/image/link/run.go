package link

// This file runs the linker with some objects replaced.

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A Variant is a change to a link.
type Variant struct {
	// Replace has other code for some objects. An object that it maps to nil is left out.
	Replace map[*Object][]byte
	// Insert, if set, is one more object, which goes where the first one is left out.
	Insert []byte
	Flags  []string
}

// sideOutput matches the flags that write or print something beside the image, or that strip its symbols.
var sideOutput = lazy.Regexp(`^(--?(Map|dependency-file|out-implib|reproduce|why-extract|save-temps|print-.*|` +
	`cref|trace|strip-all|orphan-handling)(=.*)?|-[Mts])$`)

// Try returns the image that a variant gives, and leaves the build as it is. The linker's refusal is a *Failure.
func (l *Link) Try(ctx context.Context, v Variant) (image []byte, err error) {
	err = inScratchFolder(func(dir string) error {
		output := filepath.Join(dir, "image")
		if _, err := l.run(ctx, dir, v, output, true); err != nil {
			return err
		}
		image, err = os.ReadFile(output)
		return err
	})
	return image, err
}

func inScratchFolder(work func(dir string) error) error {
	dir, err := os.MkdirTemp("", "irsift-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return work(dir)
}

// run links a variant, whose inputs it writes to a folder.
func (l *Link) run(ctx context.Context, dir string, v Variant, output string, quiet bool) (worker.Output, error) {
	args, err := l.stage(ctx, dir, v)
	if err != nil {
		return worker.Output{}, err
	}
	if quiet {
		args = slices.DeleteFunc(args, sideOutput().MatchString)
	}
	args = slices.Concat(args, v.Flags, []string{"-o", output})
	linker := worker.Tool{Path: l.Linker, Dir: l.Dir, Env: l.Env, Args: args}
	out, err := worker.Run(ctx, linker, worker.Limits{Time: 4 * toolchain.ToolTime})
	if failure := worker.AsFailure(err); failure != nil {
		return out, &Failure{Stderr: failure.Error()}
	}
	if err == nil && out.Status != 0 {
		err = &Failure{Stderr: out.Stderr}
	}
	return out, err
}

// stage writes the inputs of a variant, and returns the linker's arguments.
func (l *Link) stage(ctx context.Context, dir string, v Variant) ([]string, error) {
	words := make([][]string, len(l.Args)) // what each argument becomes
	for i, arg := range l.Args {
		if arg != "" {
			words[i] = []string{arg}
		}
	}
	insert := v.Insert
	for i, input := range l.Inputs {
		members, changed, shortened := input.after(v)
		if !changed && !l.Rewritten && files.Exists(files.Resolve(l.Dir, input.Path)) {
			continue
		}
		words[input.Arg] = nil
		if shortened && insert != nil {
			path := filepath.Join(dir, insertedName)
			if err := files.Write(path, insert); err != nil {
				return nil, err
			}
			words[input.Arg] = []string{path}
			insert = nil
		}
		if len(members) == 0 {
			continue
		}
		path := l.stagedPath(dir, i)
		if err := l.writeInput(ctx, path, members, input.IsArchive); err != nil {
			return nil, err
		}
		words[input.Arg] = append(words[input.Arg], path)
	}
	return slices.Concat(words...), nil
}

func (l *Link) writeInput(ctx context.Context, path string, members []member, isArchive bool) error {
	content := members[0].content
	if isArchive {
		content = writeArchive(members)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(path, content, 0o666); err != nil || !isArchive || l.UsesLLD() {
		return err
	}
	// GNU ld needs an index, and only GCC's own ranlib can make one under -flto. Without one, the link fails.
	name := gccName().ReplaceAllString(l.Driver[0], "gcc-ranlib$2")
	ranlib := worker.Tool{Path: name, Dir: l.Dir, Args: []string{path}}
	_, _ = worker.Run(ctx, ranlib, worker.Limits{Time: toolchain.ToolTime})
	return ctx.Err()
}

var gccName = lazy.Regexp(`(gcc|g\+\+|cc|c\+\+)(-[\d.]+)?$`)

// stagedPath ends as the input's own path does, so that most patterns of a script still match it.
func (l *Link) stagedPath(dir string, input int) string {
	return filepath.Join(dir, fmt.Sprint(input), filepath.Clean("/"+l.Inputs[input].Path))
}

// after returns the input's objects in a variant, whether any is replaced, and whether any is left out.
func (in Input) after(v Variant) (members []member, changed, shortened bool) {
	for i, object := range in.Objects {
		content, replaced := v.Replace[&in.Objects[i]]
		changed = changed || replaced
		switch {
		case !replaced:
			members = append(members, member{name: object.Name, content: object.Content})
		case content == nil:
			shortened = true
		case isBitcode(content) && in.IsArchive:
			members = append(members, member{name: bitcodeName(i, object.Name), content: content})
		default:
			members = append(members, member{name: object.Name, content: content})
		}
	}
	return members, changed, shortened
}

// bitcodeName tells apart members of the same name, in the linker's trace.
func bitcodeName(index int, name string) string { return fmt.Sprint(index, "-", filepath.Base(name)) }

const insertedName = "irsift-lto.o"

// restorePaths rewrites the link's map and its list of dependencies, which name the files in a folder that will go.
func (l *Link) restorePaths(dir string, v Variant) error {
	escape := strings.NewReplacer(" ", `\ `, "#", `\#`, "$", "$$").Replace
	var inMap, inList, replaced []string
	for i, input := range l.Inputs {
		inMap = append(inMap, l.stagedPath(dir, i), input.Path)
		inList = append(inList, escape(l.stagedPath(dir, i)), escape(input.Path))
		if _, _, shortened := input.after(v); shortened {
			replaced = append(replaced, escape(input.Path))
		}
	}
	inserted := filepath.Join(dir, insertedName)
	inMap = append(inMap, inserted, insertedName)
	inList = append(inList, escape(inserted), strings.Join(replaced, " "))
	for _, arg := range l.Args {
		flag, path, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		pairs, isRewritten := map[string][]string{"Map": inMap, "dependency-file": inList}[flag]
		path = files.Resolve(l.Dir, path)
		if info, err := os.Stat(path); !isRewritten || err != nil || !info.Mode().IsRegular() {
			continue
		}
		rewrite := func(text []byte) ([]byte, error) {
			return []byte(strings.NewReplacer(pairs...).Replace(string(text))), nil
		}
		if err := files.Update(path, rewrite); err != nil {
			return err
		}
	}
	return nil
}
