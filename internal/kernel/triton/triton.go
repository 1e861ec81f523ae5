// Package triton makes kernels of the @triton.jit functions in a Python file. Triton compiles a function anew for each
// choice of its constants, and for integers that are 1 or multiples of 16. Each such variant is one kernel here.
package triton

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/worker"
)

//go:embed helper.py
var helper string

// IsPython reports whether a file is, by its name.
func IsPython(path string) bool { return strings.EqualFold(filepath.Ext(path), ".py") }

// A Param is a parameter of a function, or an option of its launch.
type Param struct {
	Name string `json:"name"`
	// Constant is the value of a tl.constexpr, in Python.
	Constant   string `json:"constant,omitempty"`
	HasDefault bool   `json:"has_default,omitempty"`
	// Type is the name in PyTorch of a number's, or of what a pointer points to.
	Type      string `json:"type,omitempty"`
	IsPointer bool   `json:"is_pointer,omitempty"`
	IsGeneric bool   `json:"is_generic,omitempty"` // the function tells Triton not to specialise on it
	// A variant has these too.
	Signature string `json:"signature,omitempty"` // the type as Triton names it
	Class     Class  `json:"class,omitempty"`
}

// A Function is a kernel's source. The types and constants of its parameters are guesses.
type Function struct {
	Name    string    `json:"name"`
	Line    int       `json:"line"`
	Params  []Param   `json:"params"`
	Configs [][]Param `json:"configs"` // of @triton.autotune
}

// A Request is for the functions of a file, and the IR of any variants.
type Request struct {
	Path       string    `json:"path"`
	Capability int       `json:"capability"` // such as 80
	Variants   []Variant `json:"variants"`
}

// A Reply answers one.
type Reply struct {
	Functions []Function `json:"functions"`
	// Failures has the statements of the file that could not run, which most kernels do not need.
	Failures []string `json:"failures"`
	Library  string   `json:"library"` // Triton's own folder
	Compiled []struct {
		IR    string `json:"ir"`
		Error string `json:"error"`
	} `json:"compiled"`
}

// The exit statuses of the helper.
const (
	noTriton = 4
	badFile  = 5
)

// Ask uses the first of the interpreters that has Triton.
func (r Request) Ask(ctx context.Context, pythons []string) (reply Reply, err error) {
	request, _ := json.Marshal(r) // it holds nothing that JSON cannot
	for _, python := range pythons {
		if _, err := exec.LookPath(python); err != nil {
			continue
		}
		tool := worker.Tool{Path: python, Args: []string{"-B", "-c", helper}, Stdin: request}
		out, err := worker.Run(ctx, tool, worker.Limits{Time: time.Duration(2+len(r.Variants)) * time.Minute})
		switch {
		case worker.AsFailure(err) != nil:
			return reply, errs.Inputf("%s cannot be compiled: Python %w", r.Path, err)
		case err != nil:
			return reply, err
		case out.Status == noTriton:
			continue
		case out.Status == badFile:
			return reply, errs.Inputf("%s cannot be imported: %s", r.Path, prose.Headline(out.Stderr))
		case out.Status != 0:
			return reply, fmt.Errorf("%s fails on %s; Triton 3.6 is tested:\n%s", python, r.Path, out.Stderr)
		}
		if err := json.Unmarshal(out.Stdout, &reply); err != nil {
			return reply, fmt.Errorf("%s gave no answer for %s: %w", python, r.Path, err)
		}
		if len(reply.Functions) == 0 {
			return reply, errs.Inputf("%s has no @triton.jit kernel%s", r.Path, reply.Hint())
		}
		return reply, nil
	}
	return reply, errs.Inputf("%s needs Triton, which cannot be imported by %s; "+
		"activate an environment that has it, or name its interpreter with --python",
		r.Path, strings.Join(pythons, " or "))
}

// Hint follows an error that a statement which could not run may explain.
func (r Reply) Hint() string {
	const most = 3
	if len(r.Failures) == 0 {
		return ""
	}
	return "; importing the file fails at " + strings.Join(r.Failures[:min(most, len(r.Failures))], ", and at ")
}
