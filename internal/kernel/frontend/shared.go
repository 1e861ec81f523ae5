package frontend

// nvcc lets a __shared__ variable have a constructor, and does not run it. cuda::barrier relies on that. Clang refuses
// it, so such a declaration becomes a reference to raw shared memory.

import (
	"bytes"
	"fmt"
	"regexp"
)

const constructsShared = "initialization is not supported for __shared__ variables"

var (
	declarator     = regexp.MustCompile(`^(\w+)\s*(\[[^;]*\])?\s*;`)
	sharedKeywords = regexp.MustCompile(`\b(__shared__|static)\b`)
)

// unconstructShared edits the declarations that the errors point at, and reports whether there was one.
func (c *compilation) unconstructShared(diagnostics []diagnostic) bool {
	edits := map[*editedFile][]edit{}
	for _, d := range diagnostics {
		if d.message != constructsShared || c.headerDirs.Has(d.path) {
			continue
		}
		if file, err := c.file(d.path); err == nil {
			if e, isOne := rawShared(file.text, file.offset(d.line, d.column)); isOne {
				edits[file] = append(edits[file], e)
			}
		}
	}
	for file, own := range edits {
		file.apply(own)
	}
	return len(edits) > 0
}

// rawShared takes the offset of the variable's name.
func rawShared(text []byte, at int) (e edit, isOne bool) {
	match := declarator.FindSubmatch(text[at:])
	keyword := bytes.LastIndex(text[:at], []byte("__shared__"))
	if match == nil || keyword < 0 || bytes.ContainsRune(text[keyword:at], ';') {
		return e, false
	}
	e.start = bytes.LastIndexAny(text[:keyword], ";{\n") + 1
	e.end = at + len(match[0])
	e.text = fmt.Sprintf("struct irsift_%[1]s { %[2]s }; auto &%[1]s = []() -> auto & { "+
		"__shared__ __attribute__((aligned(alignof(irsift_%[1]s)))) char %[1]s[sizeof(irsift_%[1]s)]; "+
		"return reinterpret_cast<irsift_%[1]s *>(%[1]s)->%[1]s; }();",
		match[1], sharedKeywords.ReplaceAll(text[e.start:e.end], nil))
	return e, true
}
