// Package project loads the files that are to be tuned. It compiles each for its baseline and for the search, and
// learns which passes it may get. The later phases of tuning read a File, and never change it.
package project

import (
	"strings"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
	"github.com/irsift/irsift/internal/passes/tune/guard"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
)

// A File is one translation unit: a source file under one command, and what clang makes of it.
type File struct {
	Path    string // for messages
	Source  input.Source
	Entry   launcher.Entry // for the tuning, without a result
	Objects []string       // that the project's commands make of it

	BasePipeline    string // clang's -Oz pipeline
	Bitcode         []byte // from the front end
	StrippedBitcode []byte // the same without debug information, which only slows a search
	Guard           guard.Verdict
	Stock           guard.Stock
	CodeGenOptions  []string // that can change its size

	Baseline evaluate.Object // under plain -Oz
	// BestLevel is the -O flag that gives the least, AtBestLevel, or "" if that is -Oz.
	BestLevel   string
	AtBestLevel evaluate.Object
	Current     *int // the cost under the project's own command, if it has one

	// These are for units of work, and are set by Project.Files.
	Builder      evaluate.Builder
	StrippedBlob campaign.Blob
}

// HasEntry reports whether a launcher could compile the file. None compiles IR, or a built-in program.
func (f *File) HasEntry() bool { return f.Entry.File != "" }

// KeepsOwnFlags reports whether the project's own command beats a cost.
// Another compiler's command does not count, since the tuned build will not have that compiler.
func (f *File) KeepsOwnFlags(cost int) bool {
	if f.Current == nil || f.Source.Translation.Foreign {
		return false
	}
	// Code that must not be tuned does not go to another -O level either.
	mustKeepLevel := f.Guard.Limit == guard.NoTuning && f.Entry.Level != "-Oz"
	return *f.Current < cost || mustKeepLevel
}

// Restriction says why the file gets no experimental passes, given how much of it a test runs, or returns "".
func (f *File) Restriction(executed launcher.Coverage) string {
	switch {
	case f.Guard.Limit != guard.AnyPass:
		return f.Guard.Reason
	case executed != launcher.AllFunctions:
		return "no test runs all its functions"
	}
	return ""
}

// EarlierEntry returns the entry that gave the same file a pipeline, under the same command if there is one.
func (f *File) EarlierEntry(entries []launcher.Entry) (earlier launcher.Entry, found bool) {
	for _, e := range entries {
		if e.File != f.Entry.File || e.Pipeline == "" {
			continue
		}
		isCloser := f.Entry.Replaces(e) && !f.Entry.Replaces(earlier)
		if !found || e.Identity == f.Entry.Identity || isCloser {
			earlier = e
			found = true
		}
	}
	return earlier, found
}

// A Project is the loaded inputs of a job.
type Project struct {
	Objective evaluate.Objective
	inputs    campaign.Inputs[[]File] // a File for each distinct command of a source
}

// Settings identifies the files, for resuming a campaign.
func (p Project) Settings() []campaign.Setting {
	return p.inputs.Settings(func(files []File) string {
		var hashes strings.Builder
		for _, f := range files {
			hashes.WriteString(cache.Hash(f.StrippedBitcode))
		}
		return cache.Hash([]byte(hashes.String()))
	})
}

// Files returns the usable files, with their bitcode stored in the campaign. It counts the others as skipped.
func (p Project) Files(c *campaign.Campaign) ([]*File, error) {
	p.inputs.SkipUnusable(c)
	var files []*File
	for _, loaded := range p.inputs.Usable {
		for _, f := range loaded.Value {
			bitcode, err := c.Blobs().Put(f.Bitcode)
			if err != nil {
				return nil, err
			}
			f.StrippedBlob, err = c.Blobs().Put(f.StrippedBitcode)
			if err != nil {
				return nil, err
			}
			f.Builder = evaluate.Builder{
				Bitcode:      bitcode,
				Flags:        f.Source.Flags,
				BasePipeline: f.BasePipeline,
				Objective:    p.Objective,
				Imports:      f.Baseline.Imports,
			}
			files = append(files, &f)
		}
	}
	return files, nil
}
