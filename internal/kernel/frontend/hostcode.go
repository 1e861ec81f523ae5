package frontend

import (
	"bytes"
	"cmp"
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
// in a copy, by one that only host code may hold. That cannot change a kernel: in
// device code the replacement is itself an error.

const (
	hostOnly   = "irsift_host_only();"
	maxRounds  = 40
	fineRounds = 10 // after which whole declarations go, since errors keep cascading
)

var (
	diagnosticLine = regexp.MustCompile(`(?m)^(.+?):(\d+):(\d+): (?:fatal )?(error|note): (.*)$`)
	missingHeader  = regexp.MustCompile(`^'(.+)' file not found`)
	launch         = regexp.MustCompile(`(<[ \t]*<[ \t]*<)[^;{}]*?(>[ \t]*>[ \t]*>)\s*\(`)
	deviceKeyword  = regexp.MustCompile(`\b__(global|device|constant|shared)__\b`)
)

type editedFile struct {
	number int
	text   []byte
}

func (c *compilation) file(path string) (*editedFile, error) {
	if c.edited[path] == nil {
		text, err := os.ReadFile(path) // with any byte-order mark, which clang counts in columns
		if err != nil {
			return nil, err
		}
		c.edited[path] = &editedFile{len(c.edited), text}
	}
	return c.edited[path], nil
}

// A diagnostic is one error or note of clang's.
type diagnostic struct {
	path, message string
	line, column  int
	isError       bool
	at            int // in clang's output
}

func parseDiagnostics(stderr string) (all []diagnostic) {
	for _, match := range diagnosticLine.FindAllStringSubmatchIndex(stderr, -1) {
		field := func(n int) string { return stderr[match[2*n]:match[2*n+1]] }
		line, _ := strconv.Atoi(field(2))
		column, _ := strconv.Atoi(field(3))
		all = append(all, diagnostic{field(1), field(5), line, column, field(4) == "error", match[0]})
	}
	return all
}

// workAround changes what the next round compiles, so that it may get further. If
// nothing can help, it returns the diagnostics to show.
func (c *compilation) workAround(stderr string, round int) (fatal string) {
	const relocatable = "-fgpu-rdc" // with which a kernel that launches others compiles, and is then refused
	if strings.Contains(stderr, "requires "+relocatable) && !slices.Contains(c.Flags, relocatable) {
		c.Flags = append(slices.Clone(c.Flags), relocatable)
		return ""
	}
	diagnostics := parseDiagnostics(stderr)
	if slices.ContainsFunc(diagnostics, c.stub) || slices.ContainsFunc(diagnostics, c.joinChevrons) {
		return ""
	}
	cuts := map[*editedFile][]span{}
	for i, d := range diagnostics {
		if !d.isError {
			continue
		}
		file, cut := c.cutFor(diagnostics[i:], round >= fineRounds)
		if cut.end == 0 {
			return stderr[d.at:]
		}
		cuts[file] = append(cuts[file], cut)
	}
	if len(cuts) == 0 {
		return stderr + "\n"
	}
	for file, spans := range cuts {
		c.SetAside += file.cut(spans)
	}
	return ""
}

// cutFor returns what to cut for the first diagnostic, an error, or nothing if it
// is in device code. An error inside a library is the fault of the user's line
// that its notes lead to.
func (c *compilation) cutFor(diagnostics []diagnostic, whole bool) (*editedFile, span) {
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
		offset := 0
		for range d.line - 1 {
			offset += bytes.IndexByte(file.text[offset:], '\n') + 1
		}
		offset = min(offset+d.column-1, len(file.text))
		// Among the members of a class, a statement is out of place, and nothing is needed.
		if strings.HasPrefix(d.message, "a type specifier") && bytes.HasPrefix(file.text[offset:], []byte(hostOnly)) {
			return file, span{offset, offset + len(hostOnly), 0}
		}
		return file, hostSpan(file.text, offset, whole)
	}
	return nil, span{}
}

// stub supplies an empty header if the diagnostic says that it is missing.
func (c *compilation) stub(d diagnostic) bool {
	match := missingHeader.FindStringSubmatch(d.message)
	if match == nil || !filepath.IsLocal(match[1]) || slices.Contains(c.Missing, match[1]) {
		return false
	}
	c.Missing = append(c.Missing, match[1])
	return files.Write(filepath.Join(c.dir, "missing", match[1]), nil) == nil
}

// joinChevrons reports whether the diagnostic's file had launches like kernel << <grid, block >> >(),
// which Visual Studio's formatter makes, and nvcc takes. Left out, they would instantiate no template.
func (c *compilation) joinChevrons(d diagnostic) (found bool) {
	if !d.isError || c.headerDirs.Has(d.path) {
		return false
	}
	file, err := c.file(d.path)
	if err != nil {
		return false
	}
	for _, at := range launch.FindAllSubmatchIndex(file.text, -1) {
		if bytes.HasSuffix(bytes.TrimRight(file.text[:at[0]], " "), []byte("operator")) {
			continue
		}
		for _, chevrons := range [][]byte{file.text[at[2]:at[3]], file.text[at[4]:at[5]]} {
			found = found || len(chevrons) > 3
			slices.SortFunc(chevrons, func(a, b byte) int { return cmp.Compare(b, a) }) // spaces last
		}
	}
	return found
}

// cut blanks the spans, keeping line breaks and preprocessor lines, and returns their number.
func (f *editedFile) cut(spans []span) (count int) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	code := codeOnly(f.text)
	var edited []byte
	done := 0
	for _, s := range spans {
		if s.start < done {
			continue // inside one that was cut
		}
		edited = append(edited, f.text[done:s.start]...)
		if s.depth > 0 {
			edited = append(edited, hostOnly...)
		}
		for i := s.start; i < s.end; i++ {
			if code[i] == directive || f.text[i] == '\n' {
				edited = append(edited, f.text[i])
			}
		}
		done, count = s.end, count+1
	}
	f.text = append(edited, f.text[done:]...)
	return count
}

// hostSpan returns what to cut for an error at that place, or nothing if it is in device code.
func hostSpan(text []byte, offset int, whole bool) span {
	code := codeOnly(text)
	around := spansAround(code, offset)
	if len(around) == 0 {
		return span{}
	}
	outermost := around[len(around)-1]
	head, _, _ := bytes.Cut(code[outermost.start:outermost.end], []byte("{"))
	if deviceKeyword.Match(head) {
		return span{}
	}
	for _, s := range around {
		if !whole && s.depth > 0 && string(text[s.start:s.end]) != hostOnly {
			return s
		}
	}
	if deviceKeyword.Match(code[outermost.start:outermost.end]) {
		return span{}
	}
	return outermost
}
