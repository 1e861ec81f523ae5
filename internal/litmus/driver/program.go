// Package driver compiles and runs whole programs in Fortran, C, C++ and LLVM IR, by the commands that
// a user would type. It tells a front end's own failures from its diagnostics, and keeps the stages on the way.
package driver

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Language is one that a program may be in. The names are those of --language, and of Markdown.
type Language string

// The languages.
const (
	Fortran Language = "fortran"
	C       Language = "c"
	CXX     Language = "c++"
	IR      Language = "llvm"
	// MLIR is that of every other input of the job, which package lower compiles.
	MLIR Language = "mlir"
)

var extensions = map[Language][]string{
	Fortran: {".f90", ".F90", ".f95", ".F95", ".f03", ".F03", ".f08", ".F08", ".f", ".F", ".for", ".FOR"},
	C:       {".c"},
	CXX:     {".cpp", ".cc", ".cxx", ".C"},
	IR:      {".ll"},
}

// Extensions are those of all the languages.
var Extensions = slices.Concat(extensions[Fortran], extensions[C], extensions[CXX], extensions[IR])

// LanguageOf returns that of a file.
func LanguageOf(path string) Language {
	for language, own := range extensions {
		if slices.Contains(own, filepath.Ext(path)) {
			return language
		}
	}
	return MLIR
}

// Extension returns the usual one.
func (l Language) Extension() string { return extensions[l][0] }

// FrontEnd returns the tool that compiles the language.
func (l Language) FrontEnd() toolchain.Component {
	if l == Fortran {
		return toolchain.Flang
	}
	return toolchain.Clang
}

// A Program is one source file that has a main.
type Program struct {
	Name  string   `json:"name"` // with no folder
	Text  string   `json:"-"`
	Flags []string `json:"flags,omitempty"` // the user's, for the compiler
	// A user's file has the folder that it is in, and the one that paths in Flags start from.
	Dir     string `json:"dir,omitempty"`
	WorkDir string `json:"work_dir,omitempty"`
}

// A storedProgram has the text as bytes, since a JSON string would change what is not UTF-8.
type storedProgram struct {
	plainProgram
	Text []byte `json:"text,omitempty"`
}

type plainProgram Program

// MarshalJSON keeps each byte of the text.
func (p Program) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedProgram{plainProgram: plainProgram(p), Text: []byte(p.Text)})
}

// UnmarshalJSON is the inverse of MarshalJSON.
func (p *Program) UnmarshalJSON(text []byte) error {
	var stored storedProgram
	err := json.Unmarshal(text, &stored)
	*p = Program(stored.plainProgram)
	p.Text = string(stored.Text)
	return err
}

// maxFileSize is above the largest tests of compilers, and bounds what a campaign stores.
const maxFileSize = 16 << 20

// Read reads a user's file.
func Read(input files.Input, flags []string) (Program, error) {
	text, err := input.Read()
	if len(text) > maxFileSize {
		return Program{}, errs.Inputf("%s is larger than the limit of %d MiB for a program", input.Path,
			maxFileSize>>20)
	}
	return Program{
		Name:    filepath.Base(input.Path),
		Text:    string(text),
		Flags:   flags,
		Dir:     files.Canonical(filepath.Dir(input.Path)),
		WorkDir: files.Canonical("."),
	}, err
}

// AbsoluteFlags returns the user's, with the folders of -I and -L as they are from anywhere.
func (p Program) AbsoluteFlags() []string {
	flags := slices.Clone(p.Flags)
	for i, flag := range flags {
		switch option := flag[:min(2, len(flag))]; {
		case i > 0 && (flags[i-1] == "-I" || flags[i-1] == "-L"):
			flags[i] = files.Resolve(p.WorkDir, flag)
		case (option == "-I" || option == "-L") && flag != option:
			flags[i] = option + files.Resolve(p.WorkDir, flag[len(option):])
		}
	}
	return flags
}

// Language returns the one that the program's name tells.
func (p Program) Language() Language { return LanguageOf(p.Name) }

// Lines counts those of the text.
func (p Program) Lines() int { return strings.Count(strings.TrimSpace(p.Text), "\n") + 1 }

// expectLine takes the comments of all the languages, with those of fixed form.
var expectLine = lazy.Regexp(`(?im)^(?:[ \t]*(?:!|//|/\*|;)|[c*])[ \t]*expect:(.*?)(?:\*/)?\s*?$`)

// Expected returns the outputs that the program's `expect:` lines allow, each as Words gives it.
func (p Program) Expected() (outputs []string) {
	for _, match := range expectLine().FindAllStringSubmatch(p.Text, -1) {
		outputs = append(outputs, Words(match[1]))
	}
	return outputs
}

// Words puts an output on one line with single spaces, since compilers pad and wrap Fortran's lists as they like.
func Words(output string) string { return strings.Join(strings.Fields(output), " ") }
