package lower

// This file reads the verifiers' diagnostics, to tell apart defects that share a message.

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
)

var (
	// LLVM's verifier follows a complaint with the values that it is about. An instruction is indented by two
	// spaces, and comes straight after any type.
	quotedValue       = lazy.Regexp(`^( |i\d+ |ptr |float |double |label |[<{[])`)
	quotedInstruction = lazy.Regexp(`^(?: (\S.*?))?  (?:%\S+ = )?(?:tail )?([a-z_]+(?: atomic)?)`)
	quotedCallee      = lazy.Regexp(`\bcall [^@]*@([a-z_]*[a-z])`)
	// MLIR's follows it with a note.
	quotedOperation = lazy.Regexp(`note: see current operation: \s*(?:%.*? = )?"(\w+\.([\w.]+))"`)

	atomicAccesses = []string{"load atomic", "store atomic", "atomicrmw", "cmpxchg"}
)

// Subject returns what a verifier's complaint is about, where its message does not say: a type, the function
// that is called, or a kind of instruction or operation. One message can have several causes, and this tells them
// apart. It leaves out what varies between the programs that show one cause, such as names and operands.
func (p Problem) Subject() string {
	if p.Kind != InvalidIR {
		return ""
	}
	if diagnostic().MatchString(p.Details) {
		operation := quotedOperation().FindStringSubmatch(p.Details)
		if operation == nil || strings.Contains(p.Message, operation[2]) {
			return ""
		}
		return operation[1]
	}
	_, quoted, _ := strings.Cut(p.Details, p.Message+"\n")
	last := ""
	for line := range strings.Lines(quoted) {
		if !quotedValue().MatchString(line) {
			break // the next complaint may be of another defect
		}
		if quotedInstruction().MatchString(line) {
			last = line
		}
	}
	return subjectOf(last)
}

// subjectOf takes the line on which LLVM's verifier quotes an instruction.
func subjectOf(line string) string {
	if callee := quotedCallee().FindStringSubmatch(line); callee != nil {
		return callee[1]
	}
	instruction := quotedInstruction().FindStringSubmatch(line)
	if instruction == nil {
		return ""
	}
	quotedType, opcode := instruction[1], instruction[2]
	if slices.Contains(atomicAccesses, opcode) {
		return quotedType // one defect, such as an atomic on an i1, shows in every kind of access
	}
	return opcode
}

// Complaint returns the message, with its subject if it has one.
func (p Problem) Complaint() string {
	if subject := p.Subject(); subject != "" {
		return p.Message + " (" + subject + ")"
	}
	return p.Message
}
