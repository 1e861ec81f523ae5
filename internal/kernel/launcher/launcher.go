// Package launcher fuzzes a host function that launches kernels. Its calls run in the driver of package host.
//
//	driver.go    talks to the driver's process
//	call.go      turns a test case into a call
//	failure.go   tells what has gone wrong in a call, and compare.go checks its outputs
//	fuzz.go      is the loop, and corpus.go chooses its cases
//	triage.go    minimises a failure
//	needs.go     tells a bug from arguments that no caller would pass, as shapes.go does for a tensor's sizes
//	draft.go     measures the lengths of a plain launcher's buffers
//	python.go    writes a call in Python
package launcher

import (
	"slices"

	"github.com/irsift/irsift/internal/kernel/hostcode"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/testcase"
)

// A Launcher is a host function under its manifest.
type Launcher struct {
	*manifest.Contract
	Function  hostcode.Function
	Reference *hostcode.Function // that must give the same outputs, if any
	Canonical *testcase.Case
	// IterationLimit is how long a launch may run with no thread finishing.
	IterationLimit uint64
}

// New binds the manifest.
func New(function hostcode.Function, spec *manifest.Spec, iterationLimit uint64) (l *Launcher, err error) {
	l = &Launcher{Function: function, IterationLimit: iterationLimit}
	if l.Contract, err = manifest.Bind(spec, &l.Function.Kernel); err != nil {
		return nil, err
	}
	l.Canonical, err = testcase.Canonical(l.Contract)
	return l, err
}

// SetReference checks that the function takes the launcher's arguments.
func (l *Launcher) SetReference(reference hostcode.Function) error {
	isAlike := func(a, b abi.Field) bool { return manifest.SameLayout(a.Type, b.Type) }
	line := l.Spec.Reference.Line
	if err := reference.Err(); err != nil {
		return manifest.Errorf(l.Spec.File, line, "the reference %s cannot be called: %v", reference.Name, err)
	}
	if !slices.EqualFunc(reference.Params, l.Function.Params, isAlike) {
		return manifest.Errorf(l.Spec.File, line, "the reference %s does not take the arguments of %s",
			reference.Signature(), l.Function.Signature())
	}
	l.Reference = &reference
	return nil
}

// An Input is a test case, and the order in which its threads run.
type Input struct {
	*testcase.Case
	Schedule uint32
}

func (in Input) with(c *testcase.Case) Input { return Input{Case: c, Schedule: in.Schedule} }

func isTensor(b *manifest.Buffer) bool { return b != nil && b.Tensor != nil && b.Tensor.Torch != nil }

// elementType returns what a buffer holds when the call is made.
func elementType(c *testcase.Case, b *manifest.Buffer) *abi.Type {
	if isTensor(b) {
		return manifest.DTypeOf(c.Values[b.Tensor.Torch.Type]).Type
	}
	return b.Elem
}
