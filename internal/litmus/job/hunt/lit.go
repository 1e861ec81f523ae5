package hunt

// Each defect gets a test for LLVM's lit, which needs only the stock tools and fails while the defect is there.

import (
	"fmt"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/mlir"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
)

// commands returns those of the stock tools that follow the configuration, each to be piped into the next.
func commands(config lower.Config, input string, flags ...string) []string {
	passes := "--pass-pipeline=builtin.module(" + config.Passes.String() + ")"
	flags = append([]string{passes}, flags...)
	list := []string{"mlir-opt " + input + " " + shell.Join(flags...)}
	if config.Translates {
		list = append(list, "mlir-translate --mlir-to-llvmir")
	}
	if len(config.Optimiser) > 0 {
		list = append(list, shell.Join("opt", "-S", "-passes="+config.Optimiser.String()))
	}
	return list
}

// runLine pipes the commands into one another.
func runLine(commands ...string) string {
	return "// RUN: " + strings.Join(commands, " \\\n// RUN:   | ") + "\n"
}

// endLine keeps lit from reading anything in the program as a command.
const endLine = "// END.\n\n"

// fileCheckTest passes once the tools' output matches the directive.
func (d *defect) fileCheckTest(directive string) string {
	pipe := append(commands(d.Config.Config, "%s"), "FileCheck %s")
	return runLine(pipe...) + endLine + "// " + directive + "\n" + d.Program
}

// compileTest passes once the tools take the program without failing.
func (d *defect) compileTest() string { return d.fileCheckTest("CHECK: @main") }

var synchronisingOps = []string{
	"omp.atomic.read", "omp.atomic.write", "omp.atomic.update",
	"omp.flush", "omp.barrier", "omp.critical", "llvm.fence",
}

// codeTest passes once the blamed pass keeps what it drops now, or else once its output is no longer what it is now.
func (d *defect) codeTest() string {
	if d.Config.Translates || isConversion(d.Config.Passes.Last()) { // which may rightly replace any operation
		return d.wrongCodeTest()
	}
	for _, name := range synchronisingOps {
		before := strings.Count(d.Program, name)
		after := strings.Count(d.Output, `"`+name+`"`)
		if after < before {
			return d.fileCheckTest(fmt.Sprintf("CHECK-COUNT-%d: %s", before, name))
		}
	}
	return d.wrongCodeTest()
}

// likelyFixes are what a fix may well add, leaving the rest as it is.
const likelyFixes = `call |fence |omp\.atomic|omp\.flush|omp\.barrier`

var (
	relevantLine = lazy.Regexp(likelyFixes +
		`|[ .]atomic[ _r]|cmpxchg|\b(load|store|alloca)[ "]| n[su]w |^define`)
	notCode   = lazy.Regexp(`^(declare |;|\S+: +;)`)
	localName = lazy.Regexp(`%[\w.#-]+`)
	metadata  = lazy.Regexp(` loc\(.*|, !.*| #\d+.*`)
)

// wrongCodeTest matches the wrong code under `not`, so it passes once that changes.
func (d *defect) wrongCodeTest() string {
	var flags []string
	if !d.Config.Translates {
		flags = []string{"--mlir-print-op-generic", "--mlir-print-local-scope"}
	}
	pipe := append(commands(d.Config.Config, "%s", flags...), "cat > %t")
	noFix := shell.Join("--implicit-check-not={{" + likelyFixes + "}}")
	var test strings.Builder
	test.WriteString(runLine(pipe...))
	test.WriteString(runLine("not FileCheck %s --input-file=%t " + noFix))
	test.WriteString(endLine + d.Program)
	test.WriteString("\n// This is the wrong code. With a fix, check for the right code and drop the `not`.\n")
	for line := range strings.Lines(d.Output) {
		line = strings.TrimSpace(line)
		if relevantLine().MatchString(line) && !notCode().MatchString(line) {
			line = metadata().ReplaceAllString(line, "")
			test.WriteString("// CHECK: " + localName().ReplaceAllLiteralString(line, "{{%[^ ,)]+}}") + "\n")
		}
	}
	return test.String()
}

// runTest passes once the program gives an outcome that its source allows.
func (t tester) runTest(d *defect, config lower.Config, ran validate.NativeResult, generic string) (string, error) {
	driver, err := driverOf(generic)
	if err != nil {
		return "", err
	}
	// Of the native variants, -O0 runs first. A higher level may drop what traps.
	const llc = "llc -O0 --relocation-model=pic -filetype=obj -o %t/program.o"
	compile := append(commands(config, "%t/program.mlir"), llc)
	lli := fmt.Sprintf("env OMP_NUM_THREADS=%d timeout 10 lli", ran.Team) +
		" --dlopen=%{libomp} --extra-object=%t/program.o --entry-function=drive"
	if strings.Contains(d.Output, "@__atomic_") {
		lli += " --dlopen=libatomic.so.1"
	}
	return strings.Join([]string{
		"// DEFINE: %{libomp} = " + shell.Join(t.Path(toolchain.LibOMP)) + "\n",
		runLine("split-file %s %t"),
		runLine(compile...),
		runLine(lli+" %t/driver.ll", "FileCheck %s"),
		endLine,
		"// CHECK: outcome (" + anyOutcomeOf(ran.Allowed) + ")\n",
		"\n//--- program.mlir\n" + d.Program,
		"\n//--- driver.ll\n" + driver,
	}, ""), nil
}

// anyOutcomeOf returns FileCheck's pattern for the values of any outcome in the set.
func anyOutcomeOf(set validate.Set) string {
	var allowed []string
	for _, outcome := range set.Outcomes {
		allowed = append(allowed, strings.Trim(oracle.Outcome(outcome).String(), "()"))
	}
	if len(allowed) == 1 {
		return allowed[0]
	}
	return "{{(" + strings.Join(allowed, "|") + ")}}"
}

var (
	typeInLLVM  = strings.NewReplacer("index", "i64", "bf16", "bfloat", "f16", "half", "f32", "float", "f64", "double")
	bitsOfFloat = map[string]string{"half": "i16", "bfloat": "i16", "float": "i32", "double": "i64"}
)

const driverTemplate = `@format = private constant [%d x i8] c"%s\0A\00"
declare i32 @printf(ptr, ...)
declare %[3]s @main()
define i32 @drive() {
  %%all = call %[3]s @main()
%s  call i32 (ptr, ...) @printf(ptr @format%s)
  ret i32 0
}
`

// driverOf returns LLVM IR that calls main and prints its outcome, as package native would give it.
func driverOf(generic string) (string, error) {
	module, err := mlir.Parse(generic)
	if err != nil {
		return "", err
	}
	_, types := lower.Entry(module)
	for i, t := range types {
		types[i] = typeInLLVM.Replace(t)
	}
	resultType := types[0]
	if len(types) > 1 {
		resultType = "{ " + strings.Join(types, ", ") + " }"
	}
	var formats []string
	var body, arguments string
	for i, t := range types {
		value := "%all"
		define := func(name, instruction string) {
			value = fmt.Sprintf("%%%s%d", name, i)
			body += "  " + value + " = " + instruction + "\n"
		}
		if len(types) > 1 {
			define("part", fmt.Sprintf("extractvalue %s %%all, %d", resultType, i))
		}
		extend := "sext"
		if bits, isFloat := bitsOfFloat[t]; isFloat {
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
		arguments += ", i64 " + value
	}
	format := "outcome (" + strings.Join(formats, ", ") + ")"
	return fmt.Sprintf(driverTemplate, len(format)+2, format, resultType, body, arguments), nil
}
