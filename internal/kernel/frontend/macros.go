package frontend

// This file finds the conditions whose outcome a missing header could have changed. It puts
// a probe before each, and reads from the preprocessor's output which of their names were no macros.

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
)

// A library is a set of headers whose macros all have known prefixes. Any other header may define any macro.
type library struct{ headers, macros func() *regexp.Regexp }

func newLibrary(headers, macros string) library {
	return library{
		headers: lazy.Regexp(`^(` + headers + `)$`),
		macros:  lazy.Regexp(`^_*(` + macros + `)`),
	}
}

var libraries = []library{
	newLibrary(`cuda_(fp\d+|bf16|profiler_api|\w+_interop|pipeline|occupancy)\.h|cuda(GL|Profiler|Typedefs)\.h|mma\.h|`+
		`cuComplex\.h|cooperative_groups(\.h|/.*)|cuda/(std/.*|\w+)|cub/.*|thrust/.*`,
		`CUDA|CU_|CUB_|THRUST_|CCCL_|LIBCUDACXX`),
	newLibrary(`math_constants\.h`, `CUDART_`),
	newLibrary(`(cublas|cufft|curand|cusolver|cusparse)(_v2|_api|_kernel|Lt|Xt|Dn|Sp)?\.h|cudnn(_frontend)?\.h`,
		`CU(DA|BLAS|FFT|RAND|SOLVER|SPARSE|DNN)`),
	newLibrary(`nccl\.h|nvml\.h|nvrtc\.h|npp[is]?\.h|nvToolsExt\w*\.h|nvtx3/.*`, `NCCL|NVML|NVRTC|NPP|NVTX`),
	newLibrary(`helper_(cuda|cuda_drvapi|cusolver|functions|gl|image|math|string|timer)\.h`, // of NVIDIA's samples
		`(MIN|MAX|EXIT_WAIVED|checkCudaErrors|getLastCudaError)$|(COMMON_)?HELPER_`),
	newLibrary(`mpi\.h|omp\.h`, `O?MPI|OPEN_MPI|K?O?MP_`),
	newLibrary(`GL(UT|FW)?/.*|OpenGL/.*`, `GL|FREEGLUT`),
	newLibrary(`torch/.*|ATen/.*|c10/.*`, `TORCH_|AT_|C10_|CAFFE2_`),
	newLibrary(`Python\.h|pybind11/.*`, `Py|PY`),
	newLibrary(`opencv2/.*`, `CV_|OPENCV_|HAVE_OPENCV`),
	newLibrary(`boost/.*`, `BOOST_`),
	newLibrary(`gtest/.*|gmock/.*`, `GTEST_|GMOCK_`),
}

// compilerMacro matches what only a compiler or its command line defines, and words that are no macros.
var compilerMacro = lazy.Regexp(`^(__\w+|_?WIN(32|64)|_MSC_VER|_MSVC_LANG|_M_[A-Z0-9]+|_OPENMP|_NVHPC_CUDA|` +
	`_DEBUG|NDEBUG|defined|true|false|and|or|not)$`)

// definer returns the first of the missing headers that could define the macro, or "".
func (c *compilation) definer(macro string, missing []string) string {
	if compilerMacro().MatchString(macro) || slices.Contains(c.Flags, "-U"+macro) {
		return ""
	}
	for _, header := range missing {
		i := slices.IndexFunc(libraries, func(l library) bool { return l.headers().MatchString(header) })
		if i < 0 || libraries[i].macros().MatchString(macro) {
			return header
		}
	}
	return ""
}

// An unknownMacro is not defined, and a missing header could have defined it.
type unknownMacro struct{ name, header string }

// A macroScan is what the preprocessor made of the conditionals in the project's files.
type macroScan struct {
	conditionals map[*editedFile][]*conditional
	// missingAt has the terms that the preprocessor came to, with the headers that it had missed by then.
	missingAt map[*term][]string
	unknown   map[*term]unknownMacro
	macros    map[string]unknownMacro // by the name of each, and of any that is made from it
}

var (
	definedTest  = lazy.Regexp(`\bdefined\s*(?:\(\s*(\w+)\s*\)|(\w+))`)
	compilerTest = lazy.Regexp(`\b__(has|is)_\w+\s*\([^)]*\)|'[^']*'`)
	probeLine    = lazy.Regexp(`\birsift_(missing|term) (\d+)(.*)`)
)

// probe returns lines that the preprocessor turns into the names in the term that are no macros.
func probe(number int, t *term) string {
	text := compilerTest().ReplaceAllString(t.text, "0")
	lines := fmt.Sprintf("irsift_term %d %s\n", number, definedTest().ReplaceAllString(text, "0"))
	for _, match := range definedTest().FindAllStringSubmatch(text, -1) {
		lines += fmt.Sprintf("#ifndef %[2]s\nirsift_term %[1]d %[2]s\n#endif\n", number, match[1]+match[2])
	}
	return lines
}

// scanConditionals preprocesses a copy that has a probe before each conditional.
func (c *compilation) scanConditionals(ctx context.Context, project []*editedFile) (macroScan, error) {
	s := macroScan{
		conditionals: map[*editedFile][]*conditional{},
		missingAt:    map[*term][]string{},
		unknown:      map[*term]unknownMacro{},
		macros:       map[string]unknownMacro{},
	}
	probed := c.clone()
	var terms []*term
	for _, file := range project {
		var probes []edit
		s.conditionals[file] = parseConditionals(file.text)
		eachConditional(s.conditionals[file], func(cond *conditional) {
			if cond.isGuard {
				return
			}
			text := ""
			for _, t := range cond.terms() {
				text += probe(len(terms), t)
				terms = append(terms, t)
			}
			start := cond.branches[0].start
			probes = append(probes, edit{start: start, end: start, text: text})
		})
		probed.edited[file.key].apply(probes)
	}
	if len(terms) == 0 {
		return s, nil
	}
	for i, header := range c.Missing {
		marker := fmt.Appendf(nil, "#ifdef IRSIFT_PROBE\nirsift_missing %d\n#endif\n", i)
		if err := files.Write(c.stubPath(header), marker); err != nil {
			return s, err
		}
	}
	out, err := probed.clang(ctx, "-E", "-P", "-DIRSIFT_PROBE")
	if err != nil {
		return s, err
	}
	c.readProbes(s, terms, string(out.Stdout))
	c.propagateUnknown(s, terms, project)
	return s, nil
}

func (c *compilation) readProbes(s macroScan, terms []*term, output string) {
	var missing []string
	for _, match := range probeLine().FindAllStringSubmatch(output, -1) {
		number, _ := strconv.Atoi(match[2]) // they are digits
		if match[1] == "missing" && number < len(c.Missing) {
			missing = append(missing, c.Missing[number])
		} else if number < len(terms) {
			s.missingAt[terms[number]] = missing
			c.noteUnknown(s, terms[number], match[3], missing)
		}
	}
}

func (c *compilation) noteUnknown(s macroScan, t *term, text string, missing []string) {
	for _, name := range identifier().FindAllString(compilerTest().ReplaceAllString(text, ""), -1) {
		if header := c.definer(name, missing); header != "" {
			s.unknown[t] = unknownMacro{name: name, header: header}
			s.macros[name] = s.unknown[t]
		}
	}
}

// propagateUnknown adds the terms that test an unknown macro's default, or a macro
// that is made from it, and those in branches that the preprocessor did not take.
func (c *compilation) propagateUnknown(s macroScan, terms []*term, project []*editedFile) {
	var macros []definition
	for _, file := range project {
		macros = append(macros, macroDefinitions(file.text)...)
	}
	propagate(s.macros, macros)
	for _, t := range terms {
		macro, found := firstMentioned(s.macros, t.text)
		if found && len(s.missingAt[t]) > 0 && !s.isUnknown(t) {
			s.unknown[t] = macro
		}
	}
	for _, t := range terms {
		if _, reached := s.missingAt[t]; !reached {
			c.noteUnknown(s, t, t.text, c.Missing)
		}
	}
}

func (s macroScan) isUnknown(t *term) bool { return s.unknown[t].name != "" }

// suspects returns one for each outermost conditional that was reached, and tests an unknown macro.
func (s macroScan) suspects(file *editedFile, conditionals []*conditional) (suspects []suspect) {
	for _, cond := range conditionals {
		terms := cond.terms()
		i := slices.IndexFunc(terms, func(t *term) bool { return s.isUnknown(t) && len(s.missingAt[t]) > 0 })
		if i < 0 {
			for _, b := range cond.branches {
				suspects = append(suspects, s.suspects(file, b.nested)...)
			}
			continue
		}
		macro := s.unknown[terms[i]]
		problem := fmt.Sprintf("%s: error: device code depends on the macro %s, which the missing header %s "+
			"may define; if it does not, pass -U%[2]s", file.place(cond.branches[0].start), macro.name, macro.header)
		suspects = append(suspects, suspect{file: file, problem: problem, variants: s.variants(cond)})
	}
	return suspects
}

// variants returns enough sets of edits that each branch, however deep, is taken under one of them.
func (s macroScan) variants(cond *conditional) (variants [][]edit) {
	var passed []edit // so that the branches before are not taken
	for _, b := range cond.branches {
		taken := slices.Clone(passed)
		if slices.ContainsFunc(b.terms, s.isUnknown) {
			taken = append(taken, b.with("1", s.isUnknown))
			passed = append(passed, b.with("0", s.isUnknown))
		}
		var inner [][][]edit // the variants of each nested conditional
		count := 1
		for _, nested := range b.nested {
			choices := s.variants(nested)
			inner = append(inner, choices)
			count = max(count, len(choices))
		}
		for i := range count {
			variant := slices.Clone(taken)
			for _, choices := range inner {
				variant = append(variant, choices[min(i, len(choices)-1)]...)
			}
			if !slices.ContainsFunc(variants, func(other []edit) bool { return slices.Equal(other, variant) }) {
				variants = append(variants, variant)
			}
		}
	}
	return variants
}

// withoutErrors returns the edits that remove a file's #error lines, which a branch that is forced may hold.
func withoutErrors(text []byte) (edits []edit) {
	for _, line := range directiveLines(text) {
		if line.name == "error" {
			edits = append(edits, edit{start: line.start, end: line.end})
		}
	}
	return edits
}
