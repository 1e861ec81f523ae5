package hunt

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/irsift/irsift/internal/litmus/exact"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/mlir"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
)

// commands returns those of the stock tools that follow the route, each to be piped into the next.
func commands(route lower.Route, input string, flags ...string) []string {
	list := []string{"mlir-opt " + input + " " + shell.Join(append([]string{"--pass-pipeline=builtin.module(" + route.Passes.String() + ")"}, flags...)...)}
	if route.Translates {
		list = append(list, "mlir-translate --mlir-to-llvmir")
	}
	if len(route.Optimiser) > 0 {
		list = append(list, shell.Join("opt", "-S", "-passes="+route.Optimiser.String()))
	}
	return list
}

// runLine pipes the commands into one another.
func runLine(commands ...string) string {
	return "// RUN: " + strings.Join(commands, " \\\n// RUN:   | ") + "\n"
}

// end keeps lit from reading anything in the program as a command.
const end = "// END.\n\n"

// survivalTest passes once the tools take the program without breaking down.
func (d *defect) survivalTest() string {
	return runLine(append(commands(d.Route.Route, "%s"), "FileCheck %s")...) + end + "// CHECK: @main\n" + d.Program
}

var (
	synchronising = []string{"omp.atomic.read", "omp.atomic.write", "omp.atomic.update", "omp.flush", "omp.barrier", "omp.critical", "llvm.fence"}
	// A fix may well add one of these, and leave the rest as it is.
	additions = `call |fence |omp\.atomic|omp\.flush|omp\.barrier`
	telling   = regexp.MustCompile(additions + `|[ .]atomic[ _r]|cmpxchg|\b(load|store|alloca)[ "]| n[su]w |^define`)
	aside     = regexp.MustCompile(`^(declare |;|\S+: +;)`)
	localName = regexp.MustCompile(`%[\w.#-]+`)
	trailing  = regexp.MustCompile(` loc\(.*|, !.*| #\d+.*`)
)

// codeTest passes once the blamed step keeps what it drops now, or else once its output is no longer what it is now.
func (d *defect) codeTest() string {
	for _, name := range synchronising {
		had := strings.Count(d.Program, name)
		if isKept := strings.Count(d.Output, `"`+name+`"`) >= had; !isKept && !d.Route.Translates && !isConversion(d.Route.Passes.Leaves()[len(d.Route.Passes.Leaves())-1]) {
			return runLine(append(commands(d.Route.Route, "%s"), "FileCheck %s")...) + end + fmt.Sprintf("// CHECK-COUNT-%d: %s\n", had, name) + d.Program
		}
	}
	var flags []string
	if !d.Route.Translates {
		flags = []string{"--mlir-print-op-generic", "--mlir-print-local-scope"}
	}
	var checks strings.Builder
	for line := range strings.Lines(d.Output) {
		line = strings.TrimSpace(line)
		if telling.MatchString(line) && !aside.MatchString(line) {
			checks.WriteString("// CHECK: " + localName.ReplaceAllLiteralString(trailing.ReplaceAllString(line, ""), "{{%[^ ,)]+}}") + "\n")
		}
	}
	return runLine(append(commands(d.Route.Route, "%s", flags...), "cat > %t")...) +
		runLine("not FileCheck %s --input-file=%t "+shell.Join("--implicit-check-not={{"+additions+"}}")) + end + d.Program +
		"\n// This is the wrong code. With a fix, check for the right code and drop the `not`.\n" + checks.String()
}

// runTest passes once the program gives an outcome that its source allows.
func (e examiner) runTest(d *defect, route lower.Route, s sighting, judge *exact.Judge) (string, error) {
	driver, err := driverOf(judge.Generic)
	var allowed []string
	for _, outcome := range s.allowed.Outcomes {
		allowed = append(allowed, strings.Trim(oracle.Outcome(outcome).String(), "()"))
	}
	expected := allowed[0]
	if len(allowed) > 1 {
		expected = "{{(" + strings.Join(allowed, "|") + ")}}"
	}
	lli := fmt.Sprintf("env OMP_NUM_THREADS=%d timeout 10 lli --dlopen=%%{libomp} --extra-object=%%t/program.o --entry-function=drive", s.team)
	if strings.Contains(d.Output, "@__atomic_") {
		lli += " --dlopen=libatomic.so.1"
	}
	return "// DEFINE: %{libomp} = " + shell.Join(e.Path(toolchain.LibOMP)) + "\n" + runLine("split-file %s %t") +
		// Of the native variants, this one runs first. A higher level may drop what traps.
		runLine(append(commands(route, "%t/program.mlir"), "llc -O0 --relocation-model=pic -filetype=obj -o %t/program.o")...) +
		runLine(lli+" %t/driver.ll", "FileCheck %s") + end +
		"// CHECK: outcome (" + expected + ")\n\n//--- program.mlir\n" + d.Program + "\n//--- driver.ll\n" + driver, err
}

// driverOf returns LLVM IR that calls main and prints its outcome, as package native would give it.
func driverOf(generic string) (string, error) {
	module, err := mlir.Parse(generic)
	if err != nil {
		return "", err
	}
	_, types := lower.Entry(module)
	for i, t := range types {
		types[i] = strings.NewReplacer("index", "i64", "bf16", "bfloat", "f16", "half", "f32", "float", "f64", "double").Replace(t)
	}
	var formats []string
	result, body, arguments := types[0], "", ""
	if len(types) > 1 {
		result = "{ " + strings.Join(types, ", ") + " }"
	}
	for i, t := range types {
		value := "%all"
		define := func(name, instruction string) {
			value = fmt.Sprintf("%%%s%d", name, i)
			body += "  " + value + " = " + instruction + "\n"
		}
		if len(types) > 1 {
			define("part", fmt.Sprintf("extractvalue %s %%all, %d", result, i))
		}
		extend := "sext"
		if bits, isFloat := map[string]string{"half": "i16", "bfloat": "i16", "float": "i32", "double": "i64"}[t]; isFloat {
			define("bits", fmt.Sprintf("bitcast %s %s to %s", t, value, bits))
			t = bits
			extend = "zext"
		} else if t == "i1" {
			extend = "zext"
		}
		if t != "i64" {
			define("wide", fmt.Sprintf("%s %s %s to i64", extend, t, value))
		}
		formats = append(formats, "%lld")
		arguments = arguments + ", i64 " + value
	}
	format := "outcome (" + strings.Join(formats, ", ") + ")"
	return fmt.Sprintf(`@format = private constant [%d x i8] c"%s\0A\00"
declare i32 @printf(ptr, ...)
declare %[3]s @main()
define i32 @drive() {
  %%all = call %[3]s @main()
%s  call i32 (ptr, ...) @printf(ptr @format%s)
  ret i32 0
}
`, len(format)+2, format, result, body, arguments), nil
}
