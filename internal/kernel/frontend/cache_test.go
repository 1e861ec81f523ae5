package frontend

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/must"
)

func TestCacheNoticesWhateverChangesTheResult(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "src/é k.cu", `#include "name.h"
#include <late/arrival.h>
#if __has_include("optional.h")
__global__ void optional_kernel() {}
#endif
__global__ void NAME() {}
`)
	write(t, "second/name.h", "#define NAME first_kernel\n")
	source := Source{Path: "src/é k.cu", Arch: DefaultArch, Flags: []string{"-Ifirst", "-isystem", "second"}}

	for _, step := range []struct {
		path, text string // what changes
		want       string // in the bitcode, or in the error
		compiles   bool
	}{
		{"", "", "first_kernel", true},
		{"", "", "first_kernel", false},
		{"src/unrelated.h", "", "first_kernel", false},
		{"second/name.h", "#define NAME edited_kernel\n", "edited_kernel", true},
		{"first/name.h", "#define NAME hiding_kernel\n", "hiding_kernel", true},
		{"src/name.h", "#define NAME nearest_kernel\n", "nearest_kernel", true},
		{"first/optional.h", "", "optional_kernel", true},
		{"first/late/arrival.h", "__global__ void late_kernel() {}\n", "late_kernel", true},
		{"src/name.h", "#error not ready\n", "not ready", true},
		{"", "", "not ready", false},
		{"src/name.h", "#define NAME mended_kernel\n", "mended_kernel", true},
	} {
		if step.path != "" {
			write(t, step.path, step.text)
		}
		compiled := false
		unit, err := compileCached(t.Context(), sharedHost(t), Toolkit{}, source, nil, func(c *compilation) error {
			compiled = true
			return c.compileDevice(t.Context())
		})
		hasResult := bytes.Contains(unit.Output, []byte(step.want)) || strings.Contains(fmt.Sprint(err), step.want)
		if !hasResult || compiled != step.compiles {
			t.Fatalf("after %q: has %s: %v; compiled: %v; error: %v", step.path, step.want, hasResult, compiled, err)
		}
	}
}

func TestCacheKeepsNothingOfAHeaderThatChangesMeanwhile(t *testing.T) {
	t.Chdir(t.TempDir())
	source := Source{Path: write(t, "k.cu", "#include \"name.h\"\n__global__ void NAME() {}\n"), Arch: DefaultArch}
	write(t, "name.h", "#define NAME old_kernel\n")
	work := func(c *compilation) error {
		defer write(t, "name.h", "#define NAME new_kernel\n")
		return c.compileDevice(t.Context())
	}
	must.Get(compileCached(t.Context(), sharedHost(t), Toolkit{}, source, nil, work))(t)
	unit := must.Get(compileCached(t.Context(), sharedHost(t), Toolkit{}, source, nil, work))(t)
	if !bytes.Contains(unit.Output, []byte("new_kernel")) {
		t.Error("the result is of the old header")
	}
}

func TestOneFailureShowsAllMissingHeaders(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "own.h", "#include <b/c.h>\n")
	text := "#include <a.h>\n#include <vector>\n#include \"own.h\"\n#include \"../d e.h\"\n"
	source := Source{Path: write(t, "k.cu", text), Arch: DefaultArch}
	must.OK(t, withCompilation(t.Context(), sharedHost(t).Toolchain, Toolkit{}, source, func(c *compilation) error {
		_, err := c.supplyHeaders(t.Context(), []missingHeader{{name: "a.h", includer: "k.cu"}})
		if !slices.Equal(c.Missing, []string{"a.h", "b/c.h", "../d e.h"}) {
			t.Errorf("it takes %q as empty", c.Missing)
		}
		return err
	}))
}

func TestAHeaderBesideTheSourceIsFoundInAngleBrackets(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "src/name.h", "#define NAME found_kernel\n")
	source := Source{Path: write(t, "src/k.cu", "#include <name.h>\n__global__ void NAME() {}\n"), Arch: DefaultArch}
	unit := must.Get(Compile(t.Context(), sharedHost(t), Toolkit{}, source, DeviceSide))(t)
	if len(unit.Missing) > 0 || !bytes.Contains(unit.Output, []byte("found_kernel")) {
		t.Errorf("it takes %v as empty", unit.Missing)
	}
}

func TestAHeaderIsLookedForAroundTheFileThatLacksIt(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "src/name.h", "#define NAME found_kernel\n")
	write(t, "src/lib/user.h", "#include \"name.h\"\n")
	write(t, "src/new/name.h", "")
	write(t, "src/new/deep/other.h", "#include \"../name.h\"\n")
	text := "#include \"name.h\"\n#include \"deep/other.h\"\n#include \"../lib/user.h\"\n"
	source := Source{Path: write(t, "src/new/k.cu", text), Arch: DefaultArch}
	must.OK(t, withCompilation(t.Context(), sharedHost(t).Toolchain, Toolkit{}, source, func(c *compilation) error {
		c.isLenient = true
		_, err := c.supplyHeaders(t.Context(), nil)
		if !slices.Equal(c.Flags, []string{"-idiraftersrc"}) {
			t.Errorf("it adds %q", c.Flags)
		}
		return err
	}))
}
