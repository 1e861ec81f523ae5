package image

// This file sums up a run, for the summary and for --json.

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
	"github.com/irsift/irsift/internal/passes/tune/image/link"
	"github.com/irsift/irsift/internal/passes/tune/image/lto"
	"github.com/irsift/irsift/internal/passes/tune/image/search"
)

// A Result says what tuning did to an image, in the objective's unit.
type Result struct {
	File    string `json:"file"`
	Current int    `json:"current"` // under the project's own flags, without any tuning
	// Stock has the size under each stock setting, such as "-Oz -flto". It is null if that gives no right image.
	Stock           map[string]*int `json:"stock"`
	Baseline        int             `json:"baseline"` // the least of those, and of clang's size at the project's flags
	BaselineSetting string          `json:"baseline_setting"`
	Best            int             `json:"best"`
	Verified        bool            `json:"verified"`
	Status          Status          `json:"standing"`
	WhyUnverified   string          `json:"doubt,omitempty"`
	Evaluations     int             `json:"evaluations"`

	TunedFiles int            `json:"tuned_files"`
	KeptOut    []link.KeptOut `json:"kept_out"`
	// Entered is how many of the Defined functions of the tuned files the check is known to run.
	Entered      int         `json:"functions_entered"`
	Defined      int         `json:"functions_defined"`
	Functions    []Function  `json:"functions"`
	CheckSeconds *CheckTimes `json:"check_seconds"`
	Foreign      *Foreign    `json:"foreign,omitempty"`

	Objective evaluate.Objective `json:"-"`
	// HadLTO is set if the project compiles with -flto.
	HadLTO bool `json:"-"`
	Hidden bool `json:"-"` // whether the launcher must be told where the tuning is
	// KeepsEarlier is set if no tuning was written, and the one from before still applies.
	KeepsEarlier bool              `json:"-"`
	problems     map[string]string // why a setting has no size
	steps        []search.Step
}

// A Status is what a build will do with the image.
type Status string

// The statuses.
const (
	Verified   Status = "verified"
	Unverified Status = "unverified"
	Unchanged  Status = "baseline" // nothing smaller was found
	Dropped    Status = "dropped"  // what was smaller failed the check, or was not smaller in the real build
)

// A Function compares one function of the baseline with the tuned one. A size is zero where it was inlined.
type Function struct {
	Name        string   `json:"name"`
	Before      int      `json:"before"`
	After       int      `json:"after"`
	FrameBefore *int     `json:"frame_before"` // bytes of stack; null where that is not known
	FrameAfter  *int     `json:"frame_after"`
	Settings    []string `json:"settings"`
}

// CheckTimes say how long the check took on the image that the build gave at first, and on the tuned one.
type CheckTimes struct {
	Before float64 `json:"before"`
	After  float64 `json:"after"`
}

const ownFlags = "the project's own flags"

func (r *Result) sizes(stock []stockImage, prefix string) map[string]*int {
	sizes := map[string]*int{}
	for _, s := range stock {
		sizes[s.Setting] = nil
		r.problems[prefix+s.Setting] = s.Problem
		if s.Problem == "" {
			sizes[s.Setting] = new(r.Objective.Bytes(s.Image.Object))
		}
	}
	return sizes
}

// setStock returns the baseline.
func (r *Result) setStock(current measure.Image, stock []stockImage) measure.Image {
	r.problems = map[string]string{}
	r.Current = r.Objective.Bytes(current.Object)
	r.Stock = r.sizes(stock, "")
	images := slices.DeleteFunc(slices.Clone(stock), func(s stockImage) bool { return s.Problem != "" })
	images = append(images, stockImage{Setting: ownFlags, Image: current})
	least := slices.MinFunc(images, func(a, b stockImage) int {
		return r.Objective.Bytes(a.Image.Object) - r.Objective.Bytes(b.Image.Object)
	})
	r.Baseline = r.Objective.Bytes(least.Image.Object)
	r.BaselineSetting = least.Setting
	return least.Image
}

func (r *Result) setForeignStock(current measure.Image, stock []stockImage) {
	r.Current = r.Objective.Bytes(current.Object)
	r.Foreign.Stock = r.sizes(stock, r.Foreign.Compiler)
}

func (r *Result) setFiles(merged *link.Merged, entered map[string]bool) {
	r.TunedFiles = len(merged.Sources)
	r.HadLTO = merged.Link.HasBitcode()
	r.KeptOut = []link.KeptOut{}
	for _, file := range merged.KeptOut {
		r.KeptOut = append(r.KeptOut, link.KeptOut{File: files.Near(file.File), Reason: file.Reason})
	}
	r.Defined = len(merged.Functions)
	r.Entered = len(entered)
	r.Functions = []Function{}
}

func (r *Result) setCheckTimes(before, after time.Duration, hasCheck bool) {
	if hasCheck {
		r.CheckSeconds = &CheckTimes{Before: before.Seconds(), After: after.Seconds()}
	}
}

func (r *Result) setTuned(size int, settings lto.Settings, baseline, tuned measure.Image) {
	r.Best = size
	r.Verified = r.WhyUnverified == ""
	r.Status = Unverified
	if r.Verified {
		r.Status = Verified
	}
	byName := map[string]*Function{}
	lookUp := func(symbol string) *Function {
		name := displayName(symbol)
		if byName[name] == nil {
			byName[name] = &Function{Name: name, Settings: []string{}}
		}
		return byName[name]
	}
	for symbol, bytes := range baseline.Functions {
		f := lookUp(symbol)
		f.Before += bytes
		f.FrameBefore = largerFrame(f.FrameBefore, baseline.Frames, symbol)
	}
	for symbol, bytes := range tuned.Functions {
		f := lookUp(symbol)
		f.After += bytes
		f.FrameAfter = largerFrame(f.FrameAfter, tuned.Frames, symbol)
	}
	for _, choice := range settings.Choices() {
		if choice.Function != "" {
			f := lookUp(choice.Function)
			f.Settings = append(f.Settings, choice.Setting())
		}
	}
	for f := range maps.Values(byName) {
		r.Functions = append(r.Functions, *f)
	}
	slices.SortFunc(r.Functions, func(a, b Function) int {
		return cmp.Or(b.saved()-a.saved(), cmp.Compare(a.Name, b.Name))
	})
}

// displayName is the same for a function in both images, whose static functions of one name have different suffixes.
func displayName(symbol string) string {
	if strings.HasPrefix(symbol, "OUTLINED_FUNCTION") {
		return "(outlined code)"
	}
	name, _, _ := strings.Cut(symbol, ".")
	return lto.Demangle(cmp.Or(name, symbol))
}

func largerFrame(known *int, frames map[string]int, symbol string) *int {
	if frame, found := frames[symbol]; found && (known == nil || frame > *known) {
		return &frame
	}
	return known
}

func (f Function) saved() int { return f.Before - f.After }

// frameGrowth counts a function that only one of the images has as having no frame in the other.
func (f Function) frameGrowth() int {
	if f.FrameBefore == nil && f.Before > 0 || f.FrameAfter == nil && f.After > 0 {
		return 0
	}
	return *cmp.Or(f.FrameAfter, new(0)) - *cmp.Or(f.FrameBefore, new(0))
}
