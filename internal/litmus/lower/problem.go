package lower

import (
	"strings"

	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/worker"
)

// A Problem is why a program could not be lowered, or run.
type Problem struct {
	Kind    string `json:"kind"` // a finding's kind, or Unsupported
	Blame   string `json:"blame"`
	Message string `json:"message"` // one line, the same wherever the cause shows
	Details string `json:"details"`
	// FromChecker is set if the tools did their work, and the checker finds the result wrong.
	FromChecker bool `json:"judged,omitempty"`
	// The checker's evidence: an execution, and any outcome that the source does not allow.
	Witness checker.Execution `json:"witness,omitempty"`
	Outcome []int64           `json:"outcome,omitempty"`
	Allowed [][]int64         `json:"allowed,omitempty"`
}

// The kinds of problem, besides those of worker.Failure.
const (
	InvalidIR = "invalid-ir"
	// Unsupported is a program that the toolchain declines, which is no defect.
	Unsupported = "unsupported"
)

// IsUnsupported reports whether there is a problem, and it is only that the toolchain declines the program.
func (p *Problem) IsUnsupported() bool { return p != nil && p.Kind == Unsupported }

// IsOutOfMemory reports whether there is a problem, and it is only that memory ran out.
func (p *Problem) IsOutOfMemory() bool { return p != nil && p.Kind == string(worker.OutOfMemory) }

// Failed returns the problem for a tool that crashed or hung.
func Failed(blame string, failure *worker.Failure) *Problem {
	if failure.Kind == worker.Hang { // whose limit depends on the input and on the machine
		details := "It " + failure.Error()
		return &Problem{Kind: string(failure.Kind), Blame: blame, Message: "did not finish", Details: details}
	}
	return &Problem{Kind: string(failure.Kind), Blame: blame, Message: failure.Reason, Details: failure.Stderr}
}

// declined returns the problem for a tool that gave up with an error.
func declined(blame, stderr string) *Problem {
	return &Problem{Kind: Unsupported, Blame: blame, Message: firstError(stderr), Details: stderr}
}

var diagnostic = lazy.Regexp(`(?m)\berror: (.*)$`)

func firstError(stderr string) string {
	if match := diagnostic().FindStringSubmatch(stderr); match != nil {
		return match[1]
	}
	line, _, _ := strings.Cut(strings.TrimSpace(stderr), "\n")
	return line
}
