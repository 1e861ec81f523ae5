package image

// This file takes a GCC project to clang and lld, outside its build, and works out what its owner must change.

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/passes/command"
	"github.com/irsift/irsift/internal/passes/tune/image/link"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/toolchain"
)

// Foreign says how to build with clang a project that has another compiler, and what sizes that one gives.
type Foreign struct {
	Compiler string   `json:"compiler"`
	Clang    string   `json:"clang"`
	Added    []string `json:"added"`   // to the flags of each compilation
	Dropped  []string `json:"dropped"` // from those, and from the link's
	// LinkFirst and LinkLast go before and after the link's own arguments. They have what GCC's driver adds by itself.
	LinkFirst []string        `json:"link_first"`
	LinkLast  []string        `json:"link_last"`
	Stock     map[string]*int `json:"stock"`
}

var foreignSettings = []string{"-Os", "-Os -flto"}

// gccPlugin matches the linker's flags for GCC's own LTO.
var gccPlugin = lazy.Regexp(`^(--?plugin(-opt)?=|-flto|-fno-lto|-fuse-ld=)`)

// translate gives the job a link like the recorded one, of clang's objects and by lld.
func (j *Job) translate(ctx context.Context, host *toolchain.Host) error {
	recorded := j.recording.Link
	clang := host.Path(toolchain.Clang)
	if host.LLD() == "" {
		return errs.Inputf("tuning an image needs lld, and %v has none", host.Install)
	}
	j.link = recorded.WithLinker(host.LLD(), gccPlugin())
	objects := slices.DeleteFunc(j.link.Objects(), func(o *link.Object) bool { return o.Attachment == nil })
	translations := make([]command.Translation, len(objects))
	var translator command.Translator
	err := host.Parallel(ctx, j.jobs, len(objects), func(ctx context.Context, _ *toolchain.Session, i int) (err error) {
		line := objects[i].Attachment.Line
		translations[i], err = translator.Translate(ctx, host.Toolchain, line)
		if err != nil {
			return err
		}
		line.Compiler = clang
		line.Flags = translations[i].Flags
		return recompile(ctx, objects[i], line)
	})
	if err != nil {
		return err
	}
	j.foreign = &Foreign{Compiler: j.typical.Line.Compiler, Clang: clang, Added: []string{}, Dropped: []string{}}
	for _, t := range translations {
		if len(t.Added) > len(j.foreign.Added) { // those for C++ also have its headers
			j.foreign.Added = t.Added
		}
		j.foreign.Dropped = append(j.foreign.Dropped, t.Dropped...)
	}
	j.foreign.adviseOnLink(recorded)
	j.typical = typicalAttachment(j.link)
	return nil
}

// recompile replaces an object by what the launcher would make of a line.
func recompile(ctx context.Context, object *link.Object, line command.Line) (err error) {
	object.Content, err = line.Object(ctx, cmp.Or(line.Level, "-O0"), "-Qunused-arguments")
	if err == nil && object.Content == nil {
		return errs.Inputf("clang cannot compile %s. To see why:\n  %s", files.Near(line.Path()), line.ShellCommand())
	}
	object.Attachment = new(launcher.Attachment(ctx, line))
	return err
}

// adviseOnLink compares the linker's arguments with the user's. For Linux, clang finds GCC's files by itself.
func (f *Foreign) adviseOnLink(l *link.Link) {
	f.LinkFirst = []string{"-fuse-ld=lld"}
	f.LinkLast = []string{}
	for _, arg := range l.Driver {
		if strings.HasPrefix(arg, "-specs=") || strings.HasPrefix(arg, "--specs=") {
			f.Dropped = append(f.Dropped, arg)
		}
	}
	f.Dropped = slices.Compact(slices.Sorted(slices.Values(f.Dropped)))
	if len(f.Added) == 0 {
		return
	}
	f.LinkFirst = append(f.LinkFirst, f.Added[0]) // the target
	if strings.Contains(f.Added[0], "linux") {
		return
	}
	f.LinkFirst = append(f.LinkFirst, "-nostdlib")
	typed := strings.Join(l.Driver, " ")
	pastObjects := false
	for _, arg := range l.Args {
		isFile := slices.Contains([]string{".o", ".obj", ".a"}, filepath.Ext(arg)) && !strings.HasPrefix(arg, "-")
		isLibrary := strings.HasPrefix(arg, "-l") || strings.HasPrefix(arg, "-L")
		switch {
		case isFile && (slices.Contains(l.Driver, arg) || !filepath.IsAbs(arg)):
			pastObjects = true
		case strings.HasPrefix(arg, "--script=") && !strings.Contains(typed, strings.TrimPrefix(arg, "--script=")):
			f.LinkFirst = append(f.LinkFirst, "-Wl,"+arg)
		case !isFile && !isLibrary || slices.Contains(l.Driver, arg) || slices.Contains(f.LinkLast, arg):
		case pastObjects:
			f.LinkLast = append(f.LinkLast, arg)
		default:
			f.LinkFirst = append(f.LinkFirst, arg)
		}
	}
}

// foreignStock returns the image under the project's own compiler, at its usual settings for size.
func (j *Job) foreignStock(ctx context.Context, host *toolchain.Host) ([]stockImage, error) {
	b := stockBuilder{link: j.recording.Link}
	b.objects = slices.DeleteFunc(b.link.Objects(), func(o *link.Object) bool {
		return o.Attachment == nil || o.Attachment.Line.Level != j.selection.Level
	})
	return b.build(ctx, host, j.jobs, foreignSettings)
}
