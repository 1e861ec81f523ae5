package frontend

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

// fromDatabase returns the sources of a build that has these commands for k.cu.
func fromDatabase(t *testing.T, dir string, commands []string, userFlags ...string) []Source {
	t.Helper()
	type entry struct{ Directory, File, Command string }
	entries := []entry{{Directory: ".", File: "main.cpp", Command: "g++ -c main.cpp"}}
	for _, command := range commands {
		entries = append(entries, entry{Directory: ".", File: "k.cu", Command: command})
	}
	text, err := json.Marshal(entries)
	must.OK(t, err)
	write(t, filepath.Join(dir, "compile_commands.json"), string(text))
	sources, err := Sources(nil, dir, userFlags)
	must.OK(t, err)
	return sources
}

// What nvcc does with these is as `nvcc --dryrun` of CUDA 13.0 shows it.
func TestFlags(t *testing.T) {
	t.Setenv("NVCC_PREPEND_FLAGS", "")
	t.Setenv("NVCC_APPEND_FLAGS", "")
	dir := t.TempDir()
	write(t, filepath.Join(dir, "a.rsp"), "\ufeff-I\"my headers\"\r\n-isystem=/opt/cuda/include\r\n")
	write(t, filepath.Join(dir, "b.rsp"), "-DB")
	write(t, filepath.Join(dir, "x,y", "here.h"), "")
	for _, c := range []struct {
		command, user string
		flags         string // with DIR for the build folder
		want          Source
	}{
		{command: `nvcc -DA=1,B '-DC="x,y"' '-DD=1\,2'`, flags: `-DA=1 -DB '-DC="x,y"' -DD=1,2`},
		{command: `nvcc --define-macro=E --undefine-macro F,G`, flags: `-DE -UF -UG`},
		{command: `nvcc -Ia,/b -I x,y --system-include=c`, flags: `-IDIR/a -I/b -IDIR/x,y -isystem DIR/c`},
		{command: `nvcc --pre-include far.h -include x,y/here.h`, flags: `-include far.h -include DIR/x,y/here.h`},
		{command: `nvcc --std c++20 -O3 -x cu -c k.cu -o k.o`, flags: `-std=c++20`},
		{command: `nvcc -DA=2 -Xcompiler -DA=1,-fPIC`, flags: `-DA=1 -DA=2`},
		{command: `nvcc --compiler-options='-I h -funsigned-char'`, flags: `-IDIR/h`},
		{command: `nvcc -Xptxas -DNO -Xlinker=-INO -ccbin /usr/bin/clang++`},
		{command: `nvcc --options-file a.rsp,b.rsp`, flags: `'-IDIR/my headers' -isystem /opt/cuda/include -DB`},
		{command: `nvcc -arch=sm_80 -arch compute_90a -code=sm_90a`, want: Source{Arch: "sm_90a"}},
		{command: `nvcc -gencode code=sm_86,arch=compute_80`, want: Source{Arch: "sm_80"}},
		{
			command: `nvcc --generate-code=arch=compute_75,code=[compute_75,sm_75] -gencode=arch=compute_100f`,
			want:    Source{Arch: "sm_100f", Archs: []string{"sm_75", "sm_100f"}},
		},
		{command: `nvcc -arch=native`, want: Source{Archs: []string{"native"}}},
		{command: `nvcc -arch=all`, user: `-arch=sm_86`, want: Source{Arch: "sm_86"}},
		{
			command: `nvcc -use_fast_math -ftz=true --fmad false`, user: `--ftz=false`,
			want: Source{Switches: []string{"--use_fast_math", "--fmad=false", "--ftz=false"}},
		},
		{
			command: `nvcc -dc -G --expt-extended-lambda`,
			want: Source{
				Switches: []string{"--relocatable-device-code=true", "--device-debug", "--extended-lambda"},
			},
		},
		{
			command: `ccache clang++-22 -DA=x,B -Xclang -include -Xclang p.h -funsigned-char -Xarch_host -DH`,
			flags:   `-DA=x,B -include p.h -funsigned-char`, want: Source{NotNVCC: true},
		},
		{
			command: `clang++ -ffast-math --offload-arch=sm_89`,
			want:    Source{Arch: "sm_89", NotNVCC: true, Switches: []string{"--use_fast_math"}},
		},
		{command: `nvcc -c`, user: `-D MINE -DSIZES=1,2 '-DF(a,b)=a'`, flags: `-DMINE -DSIZES=1,2 '-DF(a,b)=a'`},
		{command: `nvcc -c`, user: `-Wall -stdlib=libc++ -isystem-after`, flags: `-Wall -stdlib=libc++ -isystem-after`},
		{command: `nvcc -c`, user: `-maxrregcount 32 --threads=4 -Werror all-warnings -lineinfo -lcublas -c -o k.o`},
		{command: `nvcc -c`, user: `-Werror -DA`, flags: `-DA`},
	} {
		c.want.Path = filepath.Join(dir, "k.cu")
		for _, flag := range shell.Split(c.flags) {
			c.want.Flags = append(c.want.Flags, strings.ReplaceAll(flag, "DIR", dir))
		}
		got := fromDatabase(t, dir, []string{c.command}, shell.Split(c.user)...)
		if !reflect.DeepEqual(got, []Source{c.want}) {
			t.Errorf("%s -- %s:\n got %+v\nwant %+v", c.command, c.user, got, c.want)
		}
		// A finding's record is made absolute, and must still mean the same.
		if absolute, err := got[0].Absolute(); err != nil || !reflect.DeepEqual(absolute, got[0]) {
			t.Errorf("%s: made absolute, it is %+v, %v", c.command, absolute, err)
		}
	}
}

func TestFlagsFromTheEnvironment(t *testing.T) {
	t.Setenv("NVCC_PREPEND_FLAGS", "-ccbin=g++ -DFIRST")
	t.Setenv("NVCC_APPEND_FLAGS", "-DLAST")
	got := fromDatabase(t, t.TempDir(), []string{"nvcc -DOWN"})[0].Flags
	if want := []string{"-DFIRST", "-DOWN", "-DLAST"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCompilationDatabase(t *testing.T) {
	dir := t.TempDir()
	got := fromDatabase(t, dir, []string{"nvcc -DA -o 1.o", "nvcc -DA -o 2.o", "nvcc -DB"})
	if len(got) != 1 || got[0].OtherCommands != 1 || !slices.Contains(got[0].Flags, "-DA") {
		t.Errorf("got %+v", got)
	}
	if _, err := Sources([]files.Input{{Path: "other.cu"}}, dir, nil); !errs.IsInput(err) {
		t.Errorf("a file with no command gave %v", err)
	}
	write(t, filepath.Join(dir, "compile_commands.json"),
		`[{"directory": ".", "file": "k.cpp", "command": "nvcc -x cu -c k.cpp"}]`)
	if got, err := Sources(nil, dir, nil); err != nil || len(got) != 1 {
		t.Errorf("a .cpp file that is compiled as CUDA gave %+v, %v", got, err)
	}
}

func TestNVCCFlagsReadBackAlike(t *testing.T) {
	dir := t.TempDir()
	source := fromDatabase(t, dir, []string{`nvcc -arch=sm_90 '-DPAIR=int\,float' -fmad=false`})[0]
	again := fromDatabase(t, dir, []string{"nvcc " + shell.Join(source.NVCCFlags()...)})[0]
	if !slices.Contains(source.Flags, "-DPAIR=int,float") || !reflect.DeepEqual(again, source) {
		t.Errorf("%+v became %+v", source, again)
	}
}

func TestMacrosOfNVCC(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	t.Parallel()
	for flags, condition := range map[string]string{
		"":              "__NVCC__ && __CUDACC_VER_MAJOR__ == 12 && __CUDA_ARCH_LIST__ == 800",
		"-lineinfo":     "!__CUDACC_DEBUG__ && !__CUDACC_RDC__ && !__CUDA_ARCH_FAMILY_SPECIFIC__",
		"-G -rdc=true":  "__CUDACC_DEBUG__ && __CUDACC_RDC__",
		"-U__NVCC__":    "!__NVCC__ && !__CUDACC_VER_MAJOR__",
		"-arch=sm_110f": "__CUDA_ARCH__ == 1100 && __CUDA_ARCH_FAMILY_SPECIFIC__ == 1100 && !__CUDA_ARCH_SPECIFIC__",
		"-arch=sm_121a": "__CUDA_ARCH_SPECIFIC__ == 1210 && __CUDA_ARCH_FEAT_SM121_ALL",
		"--extended-lambda --expt-relaxed-constexpr": "__CUDACC_EXTENDED_LAMBDA__ && __CUDACC_RELAXED_CONSTEXPR__",
	} {
		_, err := compile(t, "#if !("+condition+")\n#error wrong macros\n#endif", strings.Fields(flags)...)
		if err != nil {
			t.Errorf("%s: %v", flags, err)
		}
	}
	_, err := compile(t, "constexpr int list[] = {__CUDA_ARCH_LIST__};\n"+
		"__global__ void k() { static_assert(sizeof list == 8 && list[0] == 750 && list[1] == 900); }",
		"-gencode=arch=compute_90,code=sm_90", "-gencode=arch=compute_75,code=sm_75")
	must.OK(t, err)
}

func TestArchitectures(t *testing.T) {
	for _, name := range []string{"ampere", "sm_81", "sm_130", "sm_80a", "sm_90f", "sm_080", "compute_80", ""} {
		if err := CheckArch(name); !errs.IsInput(err) {
			t.Errorf("%q gave %v", name, err)
		}
	}
	for gpu, want := range map[string]string{"sm_86": "sm_86", "sm_107": "sm_103", "sm_130": "sm_121", "": ""} {
		if got := ArchFor(gpu); got != want {
			t.Errorf("for a GPU of %q, got %q, want %q", gpu, got, want)
		}
	}
}
