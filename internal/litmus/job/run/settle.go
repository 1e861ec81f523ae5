package run

// A run needs no sampling if its builds already decide it, or show that nothing can.

import (
	"fmt"
	"slices"

	"github.com/irsift/irsift/internal/litmus/frontend"
	"github.com/irsift/irsift/internal/litmus/transform"
)

const noTransform = "none of the transforms applies"

// awaitsBuild reports whether the run lacks a build that could change its verdict, and with that its folder.
// A failure stands whatever the other side does, but a warning may yet become a failure.
func (r *run) awaitsBuild() bool {
	isFinal := func(failure comparison) bool { return !failure.Problem.IsOutOfMemory() }
	return len(r.builds) < len(r.versions) && !slices.ContainsFunc(r.failures(), isFinal)
}

// settle returns the result of a run that has nothing to sample.
func (r *run) settle() (result comparison, isSettled bool) {
	if failures := r.failures(); len(failures) > 0 {
		return failures[0], true
	}
	whyNot := r.whyNotExact()
	for _, side := range r.sides() {
		built := r.builds[side]
		if built.Problem != nil {
			return comparison{Problem: built.Problem, Side: side}, true
		}
		if built.isFlawed() {
			return comparison{Undecided: whyNot}, true
		}
	}
	switch {
	case !r.compares():
	case r.oracle == Exact, r.Model != transform.LanguageModel && whyNot != "":
		return comparison{Undecided: whyNot, Exact: true}, true
	case r.isUnchanged() && r.oracle == Statistical:
		return comparison{Undecided: noTransform}, true
	case r.isUnchanged() && whyNot != "":
		return comparison{Undecided: noTransform + ", and " + whyNot}, true
	}
	return comparison{}, false
}

// failures returns how each side that has been built went wrong. What is only a warning comes last.
func (r *run) failures() []comparison {
	var failures, warnings []comparison
	for _, side := range r.sides() {
		built := r.builds[side]
		if built.Problem == nil || built.Problem.IsUnsupported() {
			continue
		}
		failure := comparison{Problem: built.Problem, Side: side, Exact: built.Wrong != ""}
		if built.Problem.IsOutOfMemory() {
			warnings = append(warnings, failure)
		} else {
			failures = append(failures, failure)
		}
	}
	return append(failures, warnings...)
}

// otherFailures returns those that are not on the side of the run's result.
func (r *run) otherFailures(result comparison) []comparison {
	return slices.DeleteFunc(r.failures(), func(failure comparison) bool { return failure.Side == result.Side })
}

// whyNotExact returns why the checker cannot be the run's oracle, or "".
func (r *run) whyNotExact() string {
	for _, side := range r.sides() {
		allowed := r.builds[side].Allowed
		if allowed == nil {
			return "it was not asked to"
		}
		reason := allowed.Reason()
		if reason == "" {
			continue
		}
		if frontend.IsHerd(r.program.Input) {
			reason += " (that is of the test as MLIR; `irsift litmus outcomes` checks it as written)"
		}
		return fmt.Sprintf("the checker has no verdict on the %s program, because %s", side, reason)
	}
	return ""
}
