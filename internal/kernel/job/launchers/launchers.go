// Package launchers is the part of `kernel fuzz` that goes through host code.
//
//	build.go     compiles both sides of the files, and links the driver; it builds each kernel when it is first needed
//	bindings.go  finds what Python calls the functions
//	select.go    chooses the launchers, and gives each its manifest
//	rounds.go    runs package launcher's loop in the rounds of a campaign, and tracker.go merges the results
//	finding.go   reports the bugs, and replay.go runs one again
package launchers

import (
	"cmp"
	"os"
	"regexp"
	"slices"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/lazy"
)

// A Request says what to compile.
type Request struct {
	Files   []frontend.ProgramFile `json:"files"`
	Toolkit frontend.Toolkit       `json:"toolkit"`
	// IterationLimit is how long a launch may run with no thread finishing.
	IterationLimit uint64 `json:"iteration_limit"`
	Jobs           int    `json:"-"`
}

// An Input is what a command line says, besides its request for kernels.
type Input struct {
	Operands []string
	Name     string // of one launcher, or empty for all
	Torch    string // the folder of libtorch, if one is named
}

var hostExtensions = []string{".cpp", ".cc", ".cxx"}

// request adds the host's files that lie in the folders among the operands.
func (in Input) request(kernels prepare.Request) Request {
	r := Request{Toolkit: kernels.Toolkit, Jobs: kernels.Jobs}
	for _, source := range kernels.Sources {
		source.Arch = cmp.Or(source.Arch, frontend.DefaultArch)
		r.Files = append(r.Files, frontend.ProgramFile{Source: source, Language: languageOf(source.Path)})
	}
	for _, operand := range in.Operands {
		if info, err := os.Stat(operand); err != nil || !info.IsDir() {
			continue
		}
		found, _ := files.Expand(operand, hostExtensions...) // it may well have none
		for _, input := range found {
			file := frontend.ProgramFile{Source: r.Files[0].Source, Language: languageOf(input.Path)}
			file.Path = input.Path
			if !slices.ContainsFunc(r.Files, func(f frontend.ProgramFile) bool { return f.Path == file.Path }) {
				r.Files = append(r.Files, file)
			}
		}
	}
	return r
}

var (
	hasDeviceCode = lazy.Regexp(`__global__|<<<`)
	mayLaunch     = lazy.Regexp(`<<<|cudaLaunch|#\s*include\s*"`)
	includesTorch = lazy.Regexp(`#\s*include\s*[<"](torch|ATen|c10)/`)
)

func textOf(path string) []byte {
	text, _ := files.Input{Path: path}.Read() // the compiler says what is wrong with it
	return text
}

// languageOf goes by the text too, since a build may compile any file as CUDA.
func languageOf(path string) frontend.Language {
	language := frontend.LanguageOf(path)
	if language == "" || hasDeviceCode().Match(textOf(path)) {
		return frontend.CUDA
	}
	return language
}

func (r Request) anyFileMatches(pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(r.Files, func(f frontend.ProgramFile) bool { return pattern.Match(textOf(f.Path)) })
}
