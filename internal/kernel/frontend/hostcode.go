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

// workAround edits the copies so that the next round may get further. If nothing
// can help, it returns the diagnostics to show.
func (c *compilation) workAround(stderr string, round int) (fatal string) {
	matches := diagnosticLine.FindAllStringSubmatchIndex(stderr, -1)
	cuts := map[*editedFile][]span{}
	missing := len(c.Missing)
	for i, match := range matches {
		field := func(match []int, n int) string { return stderr[match[2*n]:match[2*n+1]] }
		if field(match, 4) != "error" {
			continue
		}
		if header := missingHeader.FindStringSubmatch(field(match, 5)); header != nil && c.stub(header[1]) {
			continue
		}
		// An error inside a library is the fault of the user's line that led there.
		var file *editedFile
		var cut span
		for j, at := range matches[i:] {
			path := field(at, 1)
			if j > 0 && field(at, 4) == "error" {
				break
			}
			if !slices.ContainsFunc(c.headerDirs, func(dir string) bool { return strings.HasPrefix(path, dir) }) && (j == 0 || strings.Contains(field(at, 5), "here")) {
				line, _ := strconv.Atoi(field(at, 2))
				column, _ := strconv.Atoi(field(at, 3))
				if file, _ = c.file(path); file != nil {
					cut = hostSpan(file.text, line, column, round >= fineRounds)
				}
				break
			}
		}
		if cut.end == 0 && len(c.Missing) == missing {
			return stderr[match[0]:]
		}
		cuts[file] = append(cuts[file], cut)
	}
	if len(c.Missing) > missing {
		return ""
	}
	if len(cuts) == 0 || round >= maxRounds {
		return stderr + "\n"
	}
	for file, spans := range cuts {
		c.SetAside += file.cut(spans)
	}
	return ""
}

func (c *compilation) stub(header string) bool {
	if !filepath.IsLocal(header) || slices.Contains(c.Missing, header) {
		return false
	}
	c.Missing = append(c.Missing, header)
	return files.Write(filepath.Join(c.dir, "missing", header), nil) == nil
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
func hostSpan(text []byte, line, column int, whole bool) span {
	offset := 0
	for range line - 1 {
		offset += bytes.IndexByte(text[offset:], '\n') + 1
	}
	code := codeOnly(text)
	around := spansAround(code, offset+column-1)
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
