package frontend

// The tables of nvcc's and clang's flags, and the reading of one flag with its value.

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/files"
)

// An option is a flag that takes a value.
type option struct {
	kind  optionKind
	names []string // the first is the one that irsift writes
}

type optionKind int

const (
	folderOption    optionKind = iota // of headers
	headerOption                      // to include first
	macroOption                       // to define or undefine
	languageOption                    // goes to clang
	archOption                        // replaces the last of its kind
	extraArchOption                   // adds to the others
	fileOption                        // has more flags
	hostOption                        // has flags for the host compiler, which also preprocesses device code
	switchOption                      // is one of Source.Switches
	forwardedOption                   // has flags for another tool, which leave the meaning of device code alone
	ignoredOption
)

// preprocessorOptions are what nvcc, clang and GCC share.
var preprocessorOptions = []option{
	{kind: folderOption, names: []string{"-isystem", "--system-include"}},
	{kind: folderOption, names: []string{"-iquote"}},
	{kind: folderOption, names: []string{"-idirafter"}},
	{kind: folderOption, names: []string{"-I", "--include-path", "--include-directory"}},
	{kind: headerOption, names: []string{"-include", "--pre-include", "--include"}},
	{kind: headerOption, names: []string{"-imacros"}},
	{kind: macroOption, names: []string{"-D", "--define-macro"}},
	{kind: macroOption, names: []string{"-U", "--undefine-macro"}},
	{kind: languageOption, names: []string{"-std", "--std"}},
	{kind: languageOption, names: []string{"-ftemplate-depth", "--ftemplate-depth"}},
}

var allOptions = append(slices.Clone(preprocessorOptions), []option{
	{kind: archOption, names: []string{"--gpu-architecture", "-arch"}},
	{kind: extraArchOption, names: []string{"--generate-code", "-gencode", "--cuda-gpu-arch", "--offload-arch"}},
	{kind: fileOption, names: []string{"--options-file", "-optf", "@"}},
	{kind: hostOption, names: []string{"--compiler-options", "-Xcompiler"}},
	{kind: switchOption, names: []string{"--ftz", "-ftz"}},
	{kind: switchOption, names: []string{"--prec-div", "-prec-div"}},
	{kind: switchOption, names: []string{"--prec-sqrt", "-prec-sqrt"}},
	{kind: switchOption, names: []string{"--fmad", "-fmad"}},
	{kind: switchOption, names: []string{"--relocatable-device-code", "-rdc"}},
	{kind: switchOption, names: []string{"--default-stream", "-default-stream"}},
	{kind: switchOption, names: []string{"--machine", "-m"}},
	{kind: forwardedOption, names: strings.Fields(`--ptxas-options -Xptxas --linker-options -Xlinker
		--nvlink-options -Xnvlink -Xcudafe -Xfatbin -Xcicc -Xarch_host -Xcuda-ptxas -Xcuda-fatbinary
		--archive-options -Xarchive --run-args -run-args`)},
	{kind: ignoredOption, names: strings.Fields(`--output-file -o --library -l --library-path -L
		--output-directory -odir --x -x
		--compiler-bindir -ccbin --archiver-binary -arbin --cudart -cudart --cudadevrt -cudadevrt --gpu-code -code
		--libdevice-directory -ldir --target-directory -target-dir --dependency-output -MF --dependency-target-name -MT
		--optimize --optimization-info -opt-info --Ofast-compile -Ofc --dopt -dopt --maxrregcount -maxrregcount
		--ftemplate-backtrace-limit -ftemplate-backtrace-limit --threads -t --split-compile -split-compile
		--split-compile-extended -split-compile-extended --keep-dir -keep-dir --time -time --entries -e --Werror -Werror
		--diag-error -diag-error --diag-suppress -diag-suppress --diag-warn -diag-warn --brief-diagnostics -brief-diag
		--static-global-template-stub -static-global-template-stub --jump-table-density -jtd --frandom-seed
		--device-entity-has-hidden-visibility -device-entity-has-hidden-visibility --compress-mode -compress-mode
		--device-stack-protector -device-stack-protector --fdevice-time-trace -fdevice-time-trace
		--sanitize -sanitize`)},
}...)

// plainSwitches has, for each of nvcc's flags with no value that bears on device code, its entry in Source.Switches.
var plainSwitches = map[string]string{
	"use_fast_math":            "--use_fast_math",
	"G":                        "--device-debug",
	"device-debug":             "--device-debug",
	"extended-lambda":          "--extended-lambda",
	"expt-extended-lambda":     "--extended-lambda",
	"expt-relaxed-constexpr":   "--expt-relaxed-constexpr",
	"ewp":                      "--extensible-whole-program",
	"extensible-whole-program": "--extensible-whole-program",
	"dc":                       "--relocatable-device-code=true",
	"device-c":                 "--relocatable-device-code=true",
	"dw":                       "--relocatable-device-code=false",
	"device-w":                 "--relocatable-device-code=false",
	"m32":                      "--machine=32",
	"m64":                      "--machine=64",
}

// ignoredSwitches are the rest of nvcc's flags with no value, which clang would reject or misread.
var ignoredSwitches = strings.Fields(`c compile cubin fatbin ptx link lib run shared dlink device-link dlto lto
	dlink-time-opt gen-opt-lto M MM MD MMD MP g debug pg profile lineinfo generate-line-info src-in-ptx source-in-ptx
	forward-unknown-to-host-compiler forward-unknown-to-host-linker forward-unknown-opts allow-unsupported-compiler
	use-local-env keep save-temps objtemp objdir-as-tempdir v verbose disable-warnings res-usage resource-usage
	restrict extra-device-vectorization keep-device-functions no-compress noeh no-exceptions nodlink no-device-link
	err-no display-error-number no-err-no no-display-error-number Wreorder Wdefault-stream-launch Wmissing-launch-bounds
	Wext-lambda-captures-this Wno-deprecated-declarations Wno-deprecated-gpu-targets jobserver`)

// switchFlags has the flag for clang that does what a switch does.
var switchFlags = map[string]string{
	"--device-debug":                 "-D__CUDACC_DEBUG__",
	"--extended-lambda":              "-D__CUDACC_EXTENDED_LAMBDA__",
	"--expt-relaxed-constexpr":       "-D__CUDACC_RELAXED_CONSTEXPR__",
	"--extensible-whole-program":     "-D__CUDACC_EWP__",
	"--relocatable-device-code=true": "-D__CUDACC_RDC__",
	"--default-stream=per-thread":    "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1",
	"--fmad=false":                   "-ffp-contract=off",
}

// unsupportedSwitches says what irsift does in place of a switch that it cannot follow.
var unsupportedSwitches = map[string]string{
	"--use_fast_math":   "denormals are kept, and division, square roots and maths functions are the precise ones",
	"--ftz=true":        "denormals are kept",
	"--prec-div=false":  "division is precise",
	"--prec-sqrt=false": "square roots are precise",
	"--machine=32":      "pointers have 64 bits",
}

// clangSwitches has, for flags of a build with clang, the switch that is nearest to each.
var clangSwitches = map[string]string{
	"-ffast-math":                    "--use_fast_math",
	"-Ofast":                         "--use_fast_math",
	"-funsafe-math-optimizations":    "--use_fast_math",
	"-fgpu-approx-transcendentals":   "--use_fast_math",
	"-fcuda-approx-transcendentals":  "--use_fast_math",
	"-fgpu-flush-denormals-to-zero":  "--ftz=true",
	"-fcuda-flush-denormals-to-zero": "--ftz=true",
	"-ffp-contract=off":              "--fmad=false",
}

// clangLanguageFlags change device code in a build with clang. Given to nvcc's host compiler, they do not.
var clangLanguageFlags = strings.Fields(`-funsigned-char -fno-signed-char -fsigned-char -fshort-enums -fshort-wchar
	-fpack-struct -fwrapv -fno-strict-overflow -fms-extensions`)

// takeOption reads "-Ivalue", "-I value", "--name=value" or "--name value". The option
// is nil if the first word is none of them.
func takeOption(args []string, options []option) (opt *option, value string, rest []string) {
	for i, opt := range options {
		for _, name := range opt.names {
			value, found := strings.CutPrefix(args[0], name)
			switch {
			case !found || isAnotherName(name, value):
			case value != "":
				return &options[i], strings.TrimPrefix(value, "="), args[1:]
			case opt.kind == ignoredOption && (len(args) == 1 || strings.HasPrefix(args[1], "-")):
				return &options[i], "", args[1:] // as clang's -Werror, which has no value
			case len(args) > 1:
				return &options[i], args[1], args[2:]
			}
		}
	}
	return nil, "", args[1:]
}

// isAnotherName reports whether what follows a name makes it another one, as in -stdlib and -include-pch.
func isAnotherName(name, rest string) bool {
	if rest == "" || rest[0] == '=' {
		return false
	}
	joinsValue := []string{"-isystem", "-iquote", "-idirafter", "-include", "-I", "-D", "-U", "-L", "-l", "@"}
	return rest[0] == '-' || !slices.Contains(joinsValue, name)
}

// forClang returns one of preprocessorOptions as clang takes it, given the folder that its path starts from.
func (o *option) forClang(value, dir string) []string {
	name := o.names[0]
	// A header that is not in that folder is one to look for along the include path.
	isLocalHeader := o.kind == headerOption && files.Exists(within(dir, value))
	if o.kind == folderOption || isLocalHeader {
		value = within(dir, value)
	}
	switch {
	case o.kind == languageOption:
		return []string{name + "=" + value}
	case len(name) > len("-I"):
		return []string{name, value} // nvcc does not take these joined
	default:
		return []string{name + value}
	}
}

// within returns a path as seen from outside the folder that it starts from.
func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
