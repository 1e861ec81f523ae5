package frontend

// An error in device code should cost only the kernels that it is in. So the body of its function is replaced by a
// call that makes them unsupported. An error in an instance of a template costs only what asks for that instance.

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
)

// brokenBody is declared in irsift_common.h. Its argument says why.
const brokenBody = "irsift_does_not_compile"

var kernelKeyword = []byte("__global__")

// isolate takes an error in device code with its notes, and reports whether it has set that code aside.
func (c *compilation) isolate(diagnostics []diagnostic, removerOf func(*editedFile) *remover) bool {
	cause := diagnostics[0]
	at := cause
	for _, d := range diagnostics[1:] {
		if d.isError {
			break
		}
		if strings.HasSuffix(d.message, "requested here") {
			at = d
		}
	}
	file, offset := c.blame([]diagnostic{at})
	if file == nil || len(c.Missing) > 0 {
		return false
	}
	r := removerOf(file)
	return !c.isWhole && r.removeAt(offset, cause) || r.removeBody(offset, cause)
}

// isolatePlaceholder takes the error of a statement that was removed as host code, and has turned out not to be.
func (r *remover) isolatePlaceholder(offset int) bool {
	match := placeholder().FindSubmatch(r.file.text[offset:])
	if match == nil {
		return false
	}
	number, _ := strconv.Atoi(string(match[1])) // they are digits
	r.removals[number].code = ""                // which so launches nothing
	return r.removeBody(offset, r.removals[number].cause)
}

// bodyMatters matches the head of a function whose callers need its body in order to compile.
var bodyMatters = lazy.Regexp(`\b(auto|constexpr|consteval)\b`)

// removeBody reports false unless the offset is in that of a device function which can do without.
func (r *remover) removeBody(offset int, cause diagnostic) bool {
	if len(r.Missing) > 0 { // which is then the likely cause, and what the user must hear of
		return false
	}
	for _, s := range slices.Backward(spansAround(r.code, offset)) {
		head, body, _ := bytes.Cut(r.code[s.start:s.end], []byte("{"))
		start := s.start + len(head)
		isFunction := deviceKeyword().Match(head) &&
			bytes.Contains(notInDeclarator().ReplaceAll(head, nil), []byte("("))
		if !isFunction {
			continue
		}
		isLambda := bytes.Contains(head, []byte("]")) && !bytes.HasSuffix(body, []byte("}"))
		// With no other kernel to save, clang's own diagnostics serve the user best.
		isOnlyKernel := bytes.Contains(head, kernelKeyword) && bytes.Count(r.code, kernelKeyword) == 1
		wasReplaced := bytes.Contains(body, []byte(brokenBody))
		if offset < start || isLambda || isOnlyKernel || wasReplaced || bodyMatters().Match(head) {
			return false
		}
		why := fmt.Sprintf("%s (%s)", cause.message, cause.place())
		r.edits = slices.DeleteFunc(r.edits, func(e edit) bool { return start <= e.start && e.start < s.end })
		r.edits = append(r.edits, r.replacement(start, s.end, fmt.Sprintf("{ %s(%+q); }", brokenBody, why)))
		return true
	}
	return false
}
