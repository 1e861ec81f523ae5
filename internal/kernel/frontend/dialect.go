package frontend

// Where nvcc accepts what clang refuses, the copy of the source is edited to say the same in clang's terms.

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
)

// dialectEdits has, by how an error starts, what edits the text at its offset.
var dialectEdits = map[string]func(text []byte, at int) (e edit, isOne bool){
	"invalid % escape in inline assembly string":               escapeRegisters,
	"use of overloaded operator '=' is ambiguous":              nameEmptyValue,
	"initialization is not supported for __shared__ variables": rawShared,
	"reference to overloaded function could not be resolved":   markMemberTemplate,
	"use 'template' keyword to treat":                          markTemplate,
}

var (
	declarator     = lazy.Regexp(`^(\w+)\s*(\[[^;]*\])?\s*;`)
	sharedKeywords = lazy.Regexp(`\b(__shared__|static)\b`)
	percentSign    = lazy.Regexp(`%%|%[a-z]{2}`)
	emptyValue     = lazy.Regexp(`^=\s*\{\s*\}`)
	memberTemplate = lazy.Regexp(`^([\w:]+(?:<[^;(){}]*?>)?::)\w+\s*<`)
)

// editDialect makes the edits that the errors call for, and reports whether there was one.
func (c *compilation) editDialect(diagnostics []diagnostic) bool {
	edits := map[*editedFile][]edit{}
	for _, d := range diagnostics {
		for start, editAt := range dialectEdits {
			if !strings.HasPrefix(d.message, start) || c.headerDirs.Has(d.path) {
				continue
			}
			file, err := c.file(d.path)
			if err != nil {
				continue
			}
			if e, isOne := editAt(file.text, file.offset(d.line, d.column)); isOne && !slices.Contains(edits[file], e) {
				edits[file] = append(edits[file], e)
			}
		}
	}
	for file, own := range edits {
		file.apply(own)
	}
	return len(edits) > 0
}

// escapeRegisters doubles the percent sign of such as %laneid, on the line of the offset.
func escapeRegisters(text []byte, at int) (e edit, isOne bool) {
	e.start = bytes.LastIndexByte(text[:at], '\n') + 1
	line, _, _ := bytes.Cut(text[e.start:], []byte("\n"))
	e.end = e.start + len(line)
	literals := strings.Split(string(line), `"`)
	for i := 1; i < len(literals); i += 2 {
		literals[i] = percentSign().ReplaceAllStringFunc(literals[i], func(match string) string {
			return "%%" + strings.TrimLeft(match, "%")
		})
	}
	e.text = strings.Join(literals, `"`)
	return e, e.text != string(line)
}

// nameEmptyValue gives the braces of `x = {}` the type of x, which nvcc prefers to any other that x can be assigned.
func nameEmptyValue(text []byte, at int) (e edit, isOne bool) {
	match := emptyValue().Find(text[at:])
	target := bytes.TrimSpace(text[bytes.LastIndexAny(text[:at], ";{})\n")+1 : at])
	e = edit{start: at, end: at + len(match), text: fmt.Sprintf("= __typeof__(%s)()", target)}
	return e, match != nil && len(target) > 0
}

// markTemplate adds the keyword that nvcc does not need before a dependent template's name.
func markTemplate(text []byte, at int) (e edit, isOne bool) {
	before := bytes.TrimSpace(text[:at])
	endsWith := func(operator string) bool { return bytes.HasSuffix(before, []byte(operator)) }
	return edit{start: at, end: at, text: "template "}, endsWith("::") || endsWith(".") || endsWith("->")
}

// markMemberTemplate takes the offset of such as Class<T>::member<8>.
func markMemberTemplate(text []byte, at int) (e edit, isOne bool) {
	match := memberTemplate().FindSubmatch(text[at:])
	if match == nil {
		return e, false
	}
	return markTemplate(text, at+len(match[1]))
}

// rawShared makes a __shared__ variable a reference to raw memory, since nvcc allows it a constructor and does not run
// that. cuda::barrier relies on it. The offset is of the variable's name.
func rawShared(text []byte, at int) (e edit, isOne bool) {
	match := declarator().FindSubmatch(text[at:])
	keyword := bytes.LastIndex(text[:at], []byte("__shared__"))
	if match == nil || keyword < 0 || bytes.ContainsRune(text[keyword:at], ';') {
		return e, false
	}
	e.start = bytes.LastIndexAny(text[:keyword], ";{\n") + 1
	e.end = at + len(match[0])
	e.text = fmt.Sprintf("struct irsift_%[1]s { %[2]s }; auto &%[1]s = []() -> auto & { "+
		"__shared__ __attribute__((aligned(alignof(irsift_%[1]s)))) char %[1]s[sizeof(irsift_%[1]s)]; "+
		"return reinterpret_cast<irsift_%[1]s *>(%[1]s)->%[1]s; }();",
		match[1], sharedKeywords().ReplaceAll(text[e.start:e.end], nil))
	return e, true
}
