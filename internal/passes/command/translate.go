package command

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A Translation is the flags with which clang compiles a line as its own compiler would.
type Translation struct {
	Flags []string
	// Foreign is set if the line's compiler is no clang. Then Added has the flags that were
	// derived from that compiler, and Dropped those of the line that clang does not take.
	Foreign        bool
	Added, Dropped []string
}

// A Translator remembers its translations, since most files of a build share their flags.
// It is safe for concurrent use.
type Translator struct{ known sync.Map }

// Translate returns the line's flags for the toolchain's clang.
func (t *Translator) Translate(ctx context.Context, tools *toolchain.Toolchain, line Line) (Translation, error) {
	key := shell.Join(append([]string{line.Dir, line.Compiler, line.Language}, line.Flags...)...)
	once, _ := t.known.LoadOrStore(key, sync.OnceValues(func() (Translation, error) { return translate(ctx, tools, line) }))
	return once.(func() (Translation, error))()
}

// Executable returns the line's compiler as a path that holds in this process's folder, or as a name on the path.
func (l Line) Executable() string {
	if strings.Contains(l.Compiler, "/") {
		here, _ := os.Getwd() // without one, relative paths lead nowhere anyway
		return files.Resolve(files.Resolve(here, l.Dir), l.Compiler)
	}
	return l.Compiler
}

var (
	crossName = regexp.MustCompile(`^(\w+(?:-\w+){1,3})-(?:gcc|g\+\+|cc|c\+\+|clang|clang\+\+)(?:-[\d.]+)?$`)
	// machineFlag matches the flags that can change a compiler's headers or its sizes of types.
	machineFlag = regexp.MustCompile(`^(-m[^l].*|-mlittle-endian|--?specs=.*|--sysroot=.*|-f(no-)?short-enums|-nostdinc.*)$`)
	searchPath  = regexp.MustCompile(`(?s)#include <\.\.\.> search starts here:\n(.*)End of search list`)
	// gccPrivate matches the folders of GCC's own stddef.h and the like, of which clang has its own.
	gccPrivate = regexp.MustCompile(`/gcc(-cross)?/[^/]+/[^/]+/include(-fixed)?$`)
	refusal    = regexp.MustCompile(`(?:unknown argument:?|unsupported option|unknown warning option|optimization flag|unused during compilation:) '([^']+)'`)
	// refusedPart matches the complaint about one item of a flag such as -Wa,-a,-ad.
	refusedPart = regexp.MustCompile(`unsupported argument '([^']+)' to option '(-W.,)'`)
)

func translate(ctx context.Context, tools *toolchain.Toolchain, line Line) (t Translation, err error) {
	name := filepath.Base(line.Compiler)
	var probe worker.Output // stays empty for a compiler that is not installed, of which only the name is known
	if !strings.Contains(name, "clang") {
		flags := slices.DeleteFunc(slices.Clone(line.Flags), func(flag string) bool { return !machineFlag.MatchString(flag) })
		probe, _ = worker.Run(ctx, worker.Tool{
			Path: line.Executable(), Args: append(flags, "-E", "-dM", "-v", "-x", line.Language, os.DevNull), Dir: line.Dir, Env: []string{"LC_ALL=C"},
		}, worker.Limits{Time: time.Minute})
		t.Foreign = !bytes.Contains(probe.Stdout, []byte("#define __clang__ "))
	}
	if match := crossName.FindStringSubmatch(name); match != nil {
		t.Added = []string{"--target=" + match[1]}
		if t.Foreign && !strings.Contains(match[1], "linux") { // for Linux, clang finds GCC's headers by itself
			t.Added = append(t.Added, bareMetalFlags(probe)...)
		}
	}
	t.Flags = slices.Concat(t.Added, line.Flags)
	if t.Foreign {
		err = t.dropRefused(ctx, tools, line)
	}
	return t, err
}

// bareMetalFlags gives clang the C library and the size of enums that GCC has.
func bareMetalFlags(probe worker.Output) (flags []string) {
	if match := searchPath.FindStringSubmatch(probe.Stderr); match != nil {
		for dir := range strings.Lines(match[1]) {
			dir = filepath.Clean(strings.TrimSpace(dir))
			if _, err := os.Stat(filepath.Join(dir, "stdio.h")); err == nil && filepath.Base(dir) == "include" {
				flags = append(flags, "--sysroot="+filepath.Dir(dir))
			} else if !gccPrivate.MatchString(dir) {
				flags = append(flags, "-isystem", dir)
			}
		}
	}
	if bytes.Contains(probe.Stdout, []byte("#define __ARM_SIZEOF_MINIMAL_ENUM 1\n")) {
		flags = append(flags, "-fshort-enums")
	}
	return flags
}

// dropRefused has clang itself say which flags it does not take. Its driver and its
// front end each stop at their own complaints, so it is asked until it has none.
func (t *Translation) dropRefused(ctx context.Context, tools *toolchain.Toolchain, line Line) error {
	for before := -1; len(t.Dropped) > before; {
		before = len(t.Dropped)
		args := append(slices.DeleteFunc(slices.Clone(t.Flags), SideOutput.MatchString), "-ferror-limit=0", "-x", line.Language, "-c", "-", "-o", "-")
		out, err := tools.RunAs(ctx, toolchain.Clang, worker.Tool{Dir: line.Dir, Args: args}, toolchain.ToolTime)
		if err != nil {
			return err
		}
		for _, match := range refusal.FindAllStringSubmatch(out.Stderr, -1) {
			t.drop(strings.TrimLeft(match[1], "-"))
		}
		for _, match := range refusedPart.FindAllStringSubmatch(out.Stderr, -1) {
			if i := slices.IndexFunc(t.Flags, func(flag string) bool {
				return strings.HasPrefix(flag, match[2]) && slices.Contains(strings.Split(flag, ","), match[1])
			}); i >= 0 {
				t.drop(strings.TrimLeft(t.Flags[i], "-"))
			}
		}
	}
	return nil
}

// drop removes a flag, which clang quotes with its value, without it, or with its dashes changed.
func (t *Translation) drop(quoted string) {
	var kept []string
	for flags := t.Flags; len(flags) > 0; {
		var words []string
		words, flags = nextFlag(flags)
		spelt := strings.TrimLeft(strings.Join(words, " "), "-")
		if alike := strings.NewReplacer("=", " ").Replace; alike(spelt) == alike(quoted) || strings.HasSuffix(quoted, "=") && strings.HasPrefix(spelt, quoted) {
			t.Dropped = append(t.Dropped, strings.Join(words, " "))
		} else {
			kept = append(kept, words...)
		}
	}
	t.Flags = kept
}
