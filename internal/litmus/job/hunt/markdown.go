package hunt

// report.md is a bug report that is ready to file with LLVM.

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/litmus/job/bugreport"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/toolchain"
)

var returnsFloat = lazy.Regexp(`@main\(\) -> .*f\d`)

func (d *defect) markdown(tools *toolchain.Toolchain) string {
	pipe := strings.Join(commands(d.Config.Config, reproducerName), " \\\n  | ")
	paragraphs := []string{
		"# " + report.Literal(d.title()),
		bugreport.Versions(tools) + ". Found and reduced by irsift.",
		"## To reproduce",
		"`" + reproducerName + "`:",
		bugreport.Fenced("mlir", d.Program),
		bugreport.Fenced("sh", pipe),
		"`" + testName + "` is the same as a test for lit. It fails while the defect is there.",
		"## Expected",
		d.expected(),
		"## Actual",
		bugreport.Fenced("text", d.Failure.Details),
	}
	if d.Native != "" && d.Failure.Stage != validate.Executed { // whose details are of a native run already
		paragraphs = append(paragraphs, d.Native)
	}
	if assumptions := d.assumptions(); len(assumptions) > 0 {
		paragraphs = append(paragraphs, "## What this takes for granted")
		paragraphs = append(paragraphs, assumptions...)
	}
	return strings.Join(paragraphs, "\n\n") + "\n"
}

func (d *defect) expected() string {
	if d.Failure.ToolFailed() {
		return "The program passes the verifier, so the tools should compile it, or turn it down with a diagnostic."
	}
	expected := "The program has no data race, deadlock or undefined behaviour in any execution. " +
		"Compiled, it should have none either, and give only outcomes that the source allows."
	if returnsFloat().MatchString(d.Program) {
		expected += " An outcome shows a float by its bits."
	}
	return expected
}

// assumptions returns the readings of the specification that a wrong result rests on, and that could be disputed.
func (d *defect) assumptions() (assumptions []string) {
	if slices.Contains(d.Cause.Features, "omp.loop_nest"+hugeBound) {
		assumptions = append(assumptions, "A loop may have any bounds that its type can hold. "+
			"OpenMP leaves the behaviour unspecified if a step in computing the iteration count "+
			"does not fit the type that is used for it. The dialect does not say so.")
	}
	hasParallelAtomics := strings.Contains(d.Program, "omp.parallel") && strings.Contains(d.Program, "omp.atomic")
	if hasParallelAtomics && !d.Failure.ToolFailed() {
		assumptions = append(assumptions, "OpenMP's atomics have the memory model of C++, as RC11 states it. "+
			"One with no `memory_order` is relaxed, and an update both reads and writes, whatever value it yields.")
	}
	isOfUpdate := func(feature string) bool { return strings.HasPrefix(feature, "omp.atomic.update with ") }
	if slices.ContainsFunc(d.Cause.Features, isOfUpdate) {
		assumptions = append(assumptions, "An update's region may be any that the verifier accepts, "+
			"though OpenMP's own syntax has only a few forms.")
	}
	return assumptions
}
