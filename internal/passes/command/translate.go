package command

// This file turns another compiler's flags into clang's. It keeps no table of flags: it asks that compiler for its
// headers and sizes of types, and clang for the flags that it does not take.

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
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
	once := sync.OnceValues(func() (Translation, error) { return translate(ctx, tools, line) })
	first, _ := t.known.LoadOrStore(key, once)
	return first.(func() (Translation, error))()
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
	crossName = lazy.Regexp(`^(\w+(?:-\w+){1,3})-(?:gcc|g\+\+|cc|c\+\+|clang|clang\+\+)(?:-[\d.]+)?$`)
	// machineFlag matches the flags that can change a compiler's headers or its sizes of types.
	machineFlag = lazy.Regexp(`^(-m[^l].*|-mlittle-endian|--?specs=.*|--sysroot=.*|` +
		`-f(no-)?short-enums|-nostdinc.*)$`)
	searchPath = lazy.Regexp(`(?s)#include <\.\.\.> search starts here:\n(.*)End of search list`)
	// gccPrivate matches the folders of GCC's own stddef.h and the like, of which clang has its own.
	gccPrivate = lazy.Regexp(`/gcc(-cross)?/[^/]+/[^/]+/include(-fixed)?$`)
	// refusedFlag matches clang's complaints about a flag.
	refusedFlag = lazy.Regexp(`(?:unknown argument:?|unsupported option|unknown warning option|` +
		`optimization flag|unused during compilation:) '([^']+)'`)
	// refusedPart matches the complaint about one item of a flag such as -Wa,-a,-ad.
	refusedPart = lazy.Regexp(`unsupported argument '([^']+)' to option '(-W.,)'`)
)

func translate(ctx context.Context, tools *toolchain.Toolchain, line Line) (t Translation, err error) {
	name := filepath.Base(line.Compiler)
	var probe worker.Output
	if !strings.Contains(name, "clang") {
		probe = probeCompiler(ctx, line)
		t.Foreign = !bytes.Contains(probe.Stdout, []byte("#define __clang__ "))
	}
	if match := crossName().FindStringSubmatch(name); match != nil {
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

// probeCompiler has the line's compiler print its predefined macros and its search path for headers.
func probeCompiler(ctx context.Context, line Line) worker.Output {
	args := append(MachineFlags(line.Flags), "-E", "-dM", "-v", "-x", line.Language, os.DevNull)
	compiler := worker.Tool{Path: line.Executable(), Args: args, Dir: line.Dir, Env: []string{"LC_ALL=C"}}
	// For a compiler that is not installed the output is empty, and only its name is known.
	out, _ := worker.Run(ctx, compiler, worker.Limits{Time: time.Minute})
	return out
}

// bareMetalFlags gives clang the C library and the size of enums that GCC has.
func bareMetalFlags(probe worker.Output) (flags []string) {
	if match := searchPath().FindStringSubmatch(probe.Stderr); match != nil {
		for dir := range strings.Lines(match[1]) {
			dir = filepath.Clean(strings.TrimSpace(dir))
			if _, err := os.Stat(filepath.Join(dir, "stdio.h")); err == nil && filepath.Base(dir) == "include" {
				flags = append(flags, "--sysroot="+filepath.Dir(dir))
			} else if !gccPrivate().MatchString(dir) {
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
	for {
		args := slices.DeleteFunc(slices.Clone(t.Flags), SideOutput().MatchString)
		args = append(args, "-ferror-limit=0", "-x", line.Language, "-c", "-", "-o", "-")
		out, err := tools.RunAs(ctx, toolchain.Clang, worker.Tool{Dir: line.Dir, Args: args}, toolchain.ToolTime)
		if err != nil {
			return err
		}
		before := len(t.Dropped)
		for _, match := range refusedFlag().FindAllStringSubmatch(out.Stderr, -1) {
			t.drop(match[1])
		}
		for _, match := range refusedPart().FindAllStringSubmatch(out.Stderr, -1) {
			t.dropWithItem(match[2], match[1])
		}
		if len(t.Dropped) == before {
			return nil
		}
	}
}

// dropWithItem removes the flag that has a prefix such as -Wa, and the item among those that follow it.
func (t *Translation) dropWithItem(prefix, item string) {
	i := slices.IndexFunc(t.Flags, func(flag string) bool {
		return strings.HasPrefix(flag, prefix) && slices.Contains(strings.Split(flag, ","), item)
	})
	if i >= 0 {
		t.drop(t.Flags[i])
	}
}

// drop removes the flag that clang has quoted.
func (t *Translation) drop(quoted string) {
	var kept []string
	for flags := t.Flags; len(flags) > 0; {
		var words []string
		words, flags = nextFlag(flags)
		if flag := strings.Join(words, " "); isQuoteOf(quoted, flag) {
			t.Dropped = append(t.Dropped, flag)
		} else {
			kept = append(kept, words...)
		}
	}
	t.Flags = kept
}

// isQuoteOf allows for clang quoting a flag with its value, without it, or with its dashes changed.
func isQuoteOf(quoted, flag string) bool {
	quoted = strings.TrimLeft(quoted, "-")
	flag = strings.TrimLeft(flag, "-")
	if strings.HasSuffix(quoted, "=") && strings.HasPrefix(flag, quoted) {
		return true
	}
	return strings.ReplaceAll(flag, "=", " ") == strings.ReplaceAll(quoted, "=", " ")
}
