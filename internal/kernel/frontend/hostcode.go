package frontend

// Clang checks host code even when it compiles for the device. So a header that is
// not found is taken as empty, and a statement that does not compile is replaced,
// in a copy, by one that only host code may hold. In device code the replacement
// is itself an error.

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
)

const (
	maxRounds       = 60
	statementRounds = 30 // after which whole declarations go, since errors keep cascading
)

var (
	halfType       = lazy.Regexp(`(error|note): .*\b(__half2?|half2?|(__)?nv_bfloat162?)\b`)
	deviceKeywords = []string{"__global__", "__device__", "__constant__", "__shared__"}
	deviceKeyword  = lazy.Regexp(`\b(` + strings.Join(deviceKeywords, "|") + `)\b`)
	placeholder    = lazy.Regexp(`^irsift_host_only\(/\*(\d+)\*/\);`) // with its index in compilation.removals
)

// A removal is a piece of host code that did not compile, and was removed.
type removal struct {
	place string // file:line
	code  string // with no comments or literals
	cause diagnostic
	// isDeclaration is set if it lay outside all functions.
	isDeclaration bool
	// launched is set if the code was only an argument, of a launch of that kernel.
	launched string
}

// repair tries what removes no code: a flag, or the spelling of a declaration or a launch.
// It reports whether it changed anything.
func (c *compilation) repair(stderr string) bool {
	const relocatable = "-fgpu-rdc" // with which a kernel that launches others compiles, and is then unsupported
	if strings.Contains(stderr, "requires "+relocatable) && !slices.Contains(c.Flags, relocatable) {
		c.Flags = append(slices.Clone(c.Flags), relocatable)
		return true
	}
	if c.toolkit.Torch.Root != "" && !c.hasHalfOperators && halfType().MatchString(stderr) {
		c.hasHalfOperators = true
		return true
	}
	diagnostics := parseDiagnostics(stderr)
	if c.editDialect(diagnostics) {
		return true
	}
	isNotTheUsers := func(d diagnostic) bool { return !d.isError || c.headerDirs.Has(d.path) }
	diagnostics = slices.DeleteFunc(diagnostics, isNotTheUsers)
	diagnostics = slices.CompactFunc(diagnostics, func(a, b diagnostic) bool { return a.path == b.path })
	return slices.ContainsFunc(diagnostics, c.joinChevrons)
}

// removeHostCode removes the statements that the errors lie in, or if whole is set the declarations
// around them. If that cannot help, it returns the diagnostics to show.
func (c *compilation) removeHostCode(stderr string, whole bool) (fatal string) {
	diagnostics := parseDiagnostics(stderr)
	removers := map[*editedFile]*remover{}
	removerOf := func(file *editedFile) *remover {
		if removers[file] == nil {
			removers[file] = &remover{compilation: c, file: file, code: codeOnly(file.text), whole: whole}
		}
		return removers[file]
	}
	earlier := c.removals
	for i, d := range diagnostics {
		if !d.isError {
			continue
		}
		file, offset := c.blame(diagnostics[i:])
		var isRemoved bool
		switch {
		case file == nil:
		case c.isWhole:
			isRemoved = c.isolate(diagnostics[i:], removerOf)
		case strings.Contains(d.message, "'irsift_host_"): // our own placeholder, which so lies in device code
			isRemoved = removerOf(file).isolatePlaceholder(offset)
		default:
			isRemoved = removerOf(file).removeAt(offset, d) || c.isolate(diagnostics[i:], removerOf)
		}
		if !isRemoved {
			fatal += cmp.Or(causesAt(earlier, d.place()), d.text)
		}
	}
	if fatal != "" {
		return fatal
	}
	if len(removers) == 0 {
		return stderr + "\n"
	}
	for file, r := range removers {
		file.apply(r.edits)
	}
	return ""
}

// causesAt returns the errors for which code was removed at a place. They say more than any about its placeholder.
func causesAt(removals []removal, place string) (text string) {
	for _, r := range removals {
		if r.place == place {
			text += r.cause.text
		}
	}
	return text
}

// blame returns where the first diagnostic, an error, lies. An error inside a
// library is the fault of the user's line that its notes lead to.
func (c *compilation) blame(diagnostics []diagnostic) (file *editedFile, offset int) {
	for i, d := range diagnostics {
		if i > 0 && d.isError {
			break
		}
		isUnrelatedNote := i > 0 && !strings.Contains(d.message, "here")
		if isUnrelatedNote || c.headerDirs.Has(d.path) {
			continue
		}
		file, err := c.file(d.path)
		if err != nil {
			break
		}
		return file, file.offset(d.line, d.column)
	}
	return nil, 0
}

// A remover gathers one round's edits of a file.
type remover struct {
	*compilation
	file  *editedFile
	code  []byte // of the file
	whole bool
	edits []edit
}

// removeAt removes the code that has an error, and reports false if that is device code.
func (r *remover) removeAt(offset int, cause diagnostic) bool {
	if slices.ContainsFunc(r.edits, func(e edit) bool { return e.start <= offset && offset < e.end }) {
		return true
	}
	match := placeholder().FindSubmatch(r.file.text[offset:])
	if match != nil && strings.HasPrefix(cause.message, "a type specifier") {
		number, _ := strconv.Atoi(string(match[1])) // they are digits
		r.removeMember(offset, offset+len(match[0]), number)
		return true
	}
	s := r.hostSpan(offset)
	switch {
	case s.end == 0:
		return false
	case s.depth == 0:
		r.removeDeclaration(s, offset, cause)
		r.removals[len(r.removals)-1].isDeclaration = true
	case r.keepLaunch(s, offset, cause): // has removed only a part of it
	default:
		r.replace(s.start, s.end, fmt.Sprintf("irsift_host_only(/*%d*/);", len(r.removals)), cause)
	}
	return true
}

// replace records a removal.
func (r *remover) replace(start, end int, with string, cause diagnostic) {
	r.edits = append(r.edits, r.replacement(start, end, with))
	r.removals = append(r.removals, removal{place: r.file.place(start), code: string(r.code[start:end]), cause: cause})
}

// replacement keeps line breaks and preprocessor lines.
func (r *remover) replacement(start, end int, with string) edit {
	kept := []byte(with)
	for i := start; i < end; i++ {
		if r.code[i] == directive || r.file.text[i] == '\n' {
			kept = append(kept, r.file.text[i])
		}
	}
	return edit{start: start, end: end, text: string(kept)}
}

var (
	notInDeclarator = lazy.Regexp(`<[^;{}]*>|\b(alignas|__align__|__attribute__|decltype)\s*\(+[^)]*\)+`)
	// notData matches a type, a static member or a function, but no pointer to one.
	notData = lazy.Regexp(`^[^={]*(\b(static|using|typedef|friend|template|operator|enum)\b|\(\s*[^*\s])`)
)

// removeMember removes a placeholder from among the members of a class, where a statement is out of
// place. If the member was part of the class's layout, it leaves a mark for checkDependence.
func (r *remover) removeMember(start, end, number int) {
	r.removals[number].isDeclaration = true
	member := notInDeclarator().ReplaceAllString(r.removals[number].code, "")
	mark := ""
	if strings.Contains(member, "virtual") || !notData().MatchString(member) {
		mark = fmt.Sprintf("/*irsift_member %d*/", number)
	}
	r.edits = append(r.edits, edit{start: start, end: end, text: mark})
}

// specialisation matches that of a class, up to its bases or its body.
var specialisation = lazy.Regexp(`^template\s*<[^;{}]*?>\s*(?:struct|class)\s[^;{}]*?>\s*(:[^:]|\{)`)

// removeDeclaration leaves a specialised class declared, or device code would get the general template.
func (r *remover) removeDeclaration(s span, offset int, cause diagnostic) {
	at := specialisation().FindSubmatchIndex(r.code[s.start:s.end])
	if at != nil && offset >= s.start+at[2] {
		r.replace(s.start+at[2], s.end, ";", cause)
	} else {
		r.replace(s.start, s.end, "", cause)
	}
}

// hostSpan returns what to remove for an error at that place, or nothing if it is in device code.
func (r *remover) hostSpan(offset int) span {
	around := spansAround(r.code, offset)
	if len(around) == 0 {
		return span{}
	}
	outermost := around[len(around)-1]
	head, _, _ := bytes.Cut(r.code[outermost.start:outermost.end], []byte("{"))
	if deviceKeyword().Match(head) {
		return span{}
	}
	for _, s := range around {
		text := r.file.text[s.start:s.end]
		isPlaceholder := len(placeholder().Find(text)) == len(text)
		if !r.whole && s.depth > 0 && !isPlaceholder {
			return s
		}
	}
	// A host function may go with its device lambdas, but not a class with its device methods.
	isFunction := bytes.Contains(notInDeclarator().ReplaceAll(head, nil), []byte("("))
	if !isFunction && deviceKeyword().Match(r.code[outermost.start:outermost.end]) {
		return span{}
	}
	return outermost
}
