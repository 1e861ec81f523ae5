package frontend

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/files"
)

// Clang checks host code even when it compiles for the device. So a header that is
// not found is taken as empty, and a statement that does not compile is replaced,
// in a copy, by one that only host code may hold. In device code the replacement
// is itself an error.

const (
	maxRounds  = 60
	fineRounds = 30 // after which whole declarations go, since errors keep cascading
)

var (
	diagnosticLine = regexp.MustCompile(`(?m)^(.+?):(\d+):(\d+): (?:fatal )?(error|note): (.*)$`)
	missingHeader  = regexp.MustCompile(`^'(.+?)' file not found`)
	deviceKeywords = []string{"__global__", "__device__", "__constant__", "__shared__"}
	deviceKeyword  = regexp.MustCompile(`\b(` + strings.Join(deviceKeywords, "|") + `)\b`)
	standIn        = regexp.MustCompile(`^irsift_host_only\(/\*(\d+)\*/\);`) // with its index in compilation.cuts
)

// A cut is host code that was left out.
type cut struct {
	place string // file:line
	code  string // with no comments or literals
	cause diagnostic
	// isDeclaration is set if it lay outside all functions.
	isDeclaration bool
	// launched is set if the code was only an argument, of a launch of that kernel.
	launched string
}

// A diagnostic is one error or note of clang's.
type diagnostic struct {
	path, message string
	line, column  int
	isError       bool
	text          string // all that clang printed from it up to the next error
}

func parseDiagnostics(stderr string) (all []diagnostic) {
	for _, match := range diagnosticLine.FindAllStringSubmatchIndex(stderr, -1) {
		field := func(n int) string { return stderr[match[2*n]:match[2*n+1]] }
		line, _ := strconv.Atoi(field(2))
		column, _ := strconv.Atoi(field(3))
		all = append(all, diagnostic{field(1), field(5), line, column, field(4) == "error", stderr[match[0]:]})
	}
	rest := 0 // the length of the output from the next error on
	for i, d := range slices.Backward(all) {
		all[i].text = d.text[:len(d.text)-rest]
		if d.isError {
			rest = len(d.text)
		}
	}
	return all
}

func (d diagnostic) place() string { return fmt.Sprintf("%s:%d", filepath.Clean(d.path), d.line) }

// supply reports whether it gave clang something that it asks for, short of leaving code out.
func (c *compilation) supply(stderr string) bool {
	const relocatable = "-fgpu-rdc" // with which a kernel that launches others compiles, and is then refused
	if strings.Contains(stderr, "requires "+relocatable) && !slices.Contains(c.Flags, relocatable) {
		c.Flags = append(slices.Clone(c.Flags), relocatable)
		return true
	}
	diagnostics := parseDiagnostics(stderr)
	if slices.ContainsFunc(diagnostics, c.stub) {
		return true
	}
	isNotTheUsers := func(d diagnostic) bool { return !d.isError || c.headerDirs.Has(d.path) }
	diagnostics = slices.DeleteFunc(diagnostics, isNotTheUsers)
	diagnostics = slices.CompactFunc(diagnostics, func(a, b diagnostic) bool { return a.path == b.path })
	return slices.ContainsFunc(diagnostics, c.joinChevrons)
}

// stubDir lies deep enough for a header such as ../../common/timer.h to stay in our folder.
const stubDir = "missing/1/2/3/4/5/6/7/8"

func (c *compilation) stubPath(header string) string { return filepath.Join(c.dir, stubDir, header) }

// stub supplies an empty header if the diagnostic says that it is missing.
func (c *compilation) stub(d diagnostic) bool {
	match := missingHeader.FindStringSubmatch(d.message)
	if match == nil || filepath.IsAbs(match[1]) || slices.Contains(c.Missing, match[1]) {
		return false
	}
	if !strings.HasPrefix(filepath.Join(stubDir, match[1]), "missing/") {
		return false
	}
	c.Missing = append(c.Missing, match[1])
	return cmp.Or(os.MkdirAll(c.stubPath(""), 0o777), files.Write(c.stubPath(match[1]), nil)) == nil
}

// leaveOut cuts the host code that the errors lie in, or if whole is set the declarations
// around it. If that cannot help, it returns the diagnostics to show.
func (c *compilation) leaveOut(stderr string, whole bool) (fatal string) {
	diagnostics := parseDiagnostics(stderr)
	cutters := map[*editedFile]*cutter{}
	earlier := c.cuts
	for i, d := range diagnostics {
		if !d.isError {
			continue
		}
		file, offset := c.blame(diagnostics[i:])
		if file != nil && cutters[file] == nil {
			cutters[file] = &cutter{compilation: c, file: file, code: codeOnly(file.text), whole: whole}
		}
		// If our own stand-in is refused, it stands in device code.
		if file == nil || strings.Contains(d.message, "'irsift_host_") || !cutters[file].cutAt(offset, d) {
			fatal += cmp.Or(causesAt(earlier, d.place()), d.text)
		}
	}
	if fatal != "" {
		return fatal
	}
	if len(cutters) == 0 {
		return stderr + "\n"
	}
	for file, cutter := range cutters {
		file.apply(cutter.edits)
	}
	return ""
}

// causesAt returns the errors for which code was cut at a place. They say more than any about its stand-in.
func causesAt(cuts []cut, place string) (text string) {
	for _, cut := range cuts {
		if cut.place == place {
			text += cut.cause.text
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
		} else if c.headerDirs.Has(d.path) || i > 0 && !strings.Contains(d.message, "here") {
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

// A cutter gathers one round's edits of a file.
type cutter struct {
	*compilation
	file  *editedFile
	code  []byte // of the file
	whole bool
	edits []edit
}

// cutAt leaves out the code that has an error, and reports false if that is device code.
func (c *cutter) cutAt(offset int, cause diagnostic) bool {
	if slices.ContainsFunc(c.edits, func(e edit) bool { return e.start <= offset && offset < e.end }) {
		return true
	}
	match := standIn.FindSubmatch(c.file.text[offset:])
	if match != nil && strings.HasPrefix(cause.message, "a type specifier") {
		number, _ := strconv.Atoi(string(match[1])) // they are digits
		c.dropMember(offset, offset+len(match[0]), number)
		return true
	}
	s := c.hostSpan(offset)
	switch {
	case s.end == 0:
		return false
	case s.depth == 0:
		c.cutDeclaration(s, offset, cause)
		c.cuts[len(c.cuts)-1].isDeclaration = true
	case !c.keepLaunch(s, offset, cause):
		c.replace(s.start, s.end, fmt.Sprintf("irsift_host_only(/*%d*/);", len(c.cuts)), cause)
	}
	return true
}

// replace records a cut. It keeps line breaks and preprocessor lines.
func (c *cutter) replace(start, end int, with string, cause diagnostic) {
	kept := []byte(with)
	for i := start; i < end; i++ {
		if c.code[i] == directive || c.file.text[i] == '\n' {
			kept = append(kept, c.file.text[i])
		}
	}
	c.edits = append(c.edits, edit{start, end, string(kept)})
	c.cuts = append(c.cuts, cut{place: c.file.place(start), code: string(c.code[start:end]), cause: cause})
}

var (
	notInDeclarator = regexp.MustCompile(`<[^;{}]*>|\b(alignas|__align__|__attribute__|decltype)\s*\(+[^)]*\)+`)
	// notData matches a type, a static member or a function, but no pointer to one.
	notData = regexp.MustCompile(`^[^={]*(\b(static|using|typedef|friend|template|operator|enum)\b|\(\s*[^*\s])`)
)

// dropMember removes a stand-in from among the members of a class, where a statement is out of
// place. If the member was part of the class's layout, it leaves a mark for checkDependence.
func (c *cutter) dropMember(start, end, number int) {
	c.cuts[number].isDeclaration = true
	member := notInDeclarator.ReplaceAllString(c.cuts[number].code, "")
	mark := ""
	if strings.Contains(member, "virtual") || !notData.MatchString(member) {
		mark = fmt.Sprintf("/*irsift_member %d*/", number)
	}
	c.edits = append(c.edits, edit{start, end, mark})
}

// specialisation matches that of a class, up to its bases or its body.
var specialisation = regexp.MustCompile(`^template\s*<[^;{}]*?>\s*(?:struct|class)\s[^;{}]*?>\s*(:[^:]|\{)`)

// cutDeclaration leaves a specialised class declared, or device code would get the general template.
func (c *cutter) cutDeclaration(s span, offset int, cause diagnostic) {
	at := specialisation.FindSubmatchIndex(c.code[s.start:s.end])
	if at != nil && offset >= s.start+at[2] {
		c.replace(s.start+at[2], s.end, ";", cause)
	} else {
		c.replace(s.start, s.end, "", cause)
	}
}

// hostSpan returns what to cut for an error at that place, or nothing if it is in device code.
func (c *cutter) hostSpan(offset int) span {
	around := spansAround(c.code, offset)
	if len(around) == 0 {
		return span{}
	}
	outermost := around[len(around)-1]
	head, _, _ := bytes.Cut(c.code[outermost.start:outermost.end], []byte("{"))
	if deviceKeyword.Match(head) {
		return span{}
	}
	for _, s := range around {
		text := c.file.text[s.start:s.end]
		if !c.whole && s.depth > 0 && len(standIn.Find(text)) != len(text) {
			return s
		}
	}
	// A host function may go with its device lambdas, but not a class with its device methods.
	isFunction := bytes.Contains(notInDeclarator.ReplaceAll(head, nil), []byte("("))
	if !isFunction && deviceKeyword.Match(c.code[outermost.start:outermost.end]) {
		return span{}
	}
	return outermost
}
