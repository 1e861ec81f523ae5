package driver

// A front end that fails says why in one of a few ways. This file tells those apart.

import (
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/worker"
)

// Rejected is the kind of problem of a program that has an ordinary error, or does not link.
const Rejected = "rejected"

// IsRejection reports whether there is a problem, and it is of that kind.
func IsRejection(p *lower.Problem) bool { return p != nil && p.Kind == Rejected }

const passesFailed = "Lowering to LLVM IR failed"

var (
	routineWarning = lazy.Regexp(`(?m)^warning: OpenMP support for version .*\n`)
	// quotedSource is a line of the program above a caret, which may hold any words.
	quotedSource  = lazy.Regexp(`(?m)^.*\n[ \t|]*~*\^[\^~]*.*$`)
	unimplemented = lazy.Regexp(`(?m)(?:\.(?:cpp|h):\d+|\d\)(?:: error)?|^error)` +
		`: not yet implemented:? *(.*)|error: (cannot compile this .* yet)`)
	invalidIR = lazy.Regexp(`Broken (module|function) found|failed to create the LLVM module|` +
		`verification of lowering to FIR failed|` + passesFailed)
	crashed = lazy.Regexp(`failed due to signal|` +
		`(?m)^(Stack dump:|LLVM ERROR|fatal internal error|(fatal error: )?error in backend)`)
	// lastWords are what a tool says if it stops itself.
	lastWords = lazy.Regexp(`(?m)(?:error in backend: |fatal internal error: |Assertion |UNREACHABLE |` +
		`^error: |LLVM ERROR: )(?:loc\(.*?\): )?(.*)`)
	errorLine      = lazy.Regexp(`(?m)(?:\berror: |undefined (?:reference to|symbol:) )(?:loc\(.*?\): )?(.*)$`)
	undefinedName  = lazy.Regexp("undefined (?:reference to `|symbol: )([^'\\n]+)")
	runningPass    = lazy.Regexp(`Running pass (?:'([^']+)'|"([\w-]+))`)
	remark         = lazy.Regexp(`^\s|\b(warning|note|portability): |^In file included|: in the context: `)
	semanticErrors = lazy.Regexp(`(?m)^error: (Semantic errors in|Could not parse|Could not scan) .*\n`)
)

// diagnose takes the diagnostics of a front end that has failed.
func diagnose(frontEnd, diagnostics string) *lower.Problem {
	diagnostics = strings.TrimSpace(routineWarning().ReplaceAllString(diagnostics, ""))
	p := &lower.Problem{Kind: Rejected, Blame: frontEnd, Details: diagnostics}
	diagnostics = quotedSource().ReplaceAllString(diagnostics, "")
	if match := unimplemented().FindStringSubmatch(diagnostics); match != nil {
		p.Kind = lower.Unsupported
		p.Message = "not yet implemented: " + match[1] + match[2]
		return p
	}
	switch {
	case invalidIR().MatchString(diagnostics):
		p.Kind = lower.InvalidIR
		p.Message = complaintIn(diagnostics)
	case crashed().MatchString(diagnostics):
		p.Kind = string(worker.Crash)
		p.Message = "crashes"
		beforeDump, _, _ := strings.Cut(diagnostics, "Stack dump:")
		if match := lastWords().FindStringSubmatch(beforeDump); match != nil {
			p.Message += ": " + match[1]
		}
		if passes := runningPass().FindAllStringSubmatch(diagnostics, -1); passes != nil {
			innermost := passes[len(passes)-1]
			p.Blame = innermost[1] + innermost[2]
		}
	case undefinedName().MatchString(diagnostics):
		p.Message = undefinedPrefix + undefinedName().FindStringSubmatch(diagnostics)[1]
	default:
		p.Message = complaintIn(semanticErrors().ReplaceAllString(diagnostics, ""))
	}
	return p
}

const undefinedPrefix = "nothing defines "

// FailedToLink reports whether the problem is of a program that compiles, and refers to what is not there.
func FailedToLink(p *lower.Problem) bool {
	return IsRejection(p) && strings.HasPrefix(p.Message, undefinedPrefix)
}

// complaintIn returns the first error. LLVM's verifier does not call its own that, and comes before any other.
func complaintIn(diagnostics string) string {
	match := errorLine().FindStringSubmatch(diagnostics)
	if match != nil && !invalidIR().MatchString(match[0]) {
		return match[1]
	}
	for line := range strings.Lines(diagnostics) {
		if !remark().MatchString(line) {
			return strings.TrimSpace(line)
		}
	}
	return "it gives no reason"
}

var errorPlace = lazy.Regexp(`(?m)^(?:error: )?(?:loc\(")?[^\s:"]+"?:(\d+):\d+(?:\)|: error)`)

// LineOf returns the line of the program that a problem's first error points at, or zero.
func LineOf(p *lower.Problem) (line int) {
	if match := errorPlace().FindStringSubmatch(p.Details); match != nil {
		line, _ = strconv.Atoi(match[1]) // they are digits
	}
	return line
}
