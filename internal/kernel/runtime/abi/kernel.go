// Package abi describes an instrumented kernel to the code that runs it: the layout of its
// parameters and variables, and the places in its source that results refer to by number.
package abi

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
)

// A Kernel is one __global__ function, or one instance of a template.
type Kernel struct {
	Name   string `json:"name"` // with its namespaces and template arguments
	Symbol string `json:"symbol"`
	// Requested is how a manifest spelt this instance of a template, if one did.
	Requested string `json:"requested,omitempty"`
	File      string `json:"file"`
	Line      int    `json:"line"`
	// Params have their offsets in a block of ParamBytes bytes.
	Params     []Field `json:"params"`
	ParamBytes int     `json:"param_bytes"`
	MaxThreads int     `json:"max_threads"` // in a block
	// TemplateArguments has those that are integers, by the names of their parameters.
	TemplateArguments map[string]int64 `json:"template_arguments,omitempty"`
	// UnsupportedReason says why the kernel is unsupported, in the form that is stored and that
	// workers send. Read it through Err. What follows is set only if it is empty.
	UnsupportedReason string `json:"refusal,omitempty"`

	Variables   []Variable `json:"variables,omitempty"` // the first is object 1
	Sites       []Site     `json:"sites,omitempty"`     // the first is site 1
	Lines       []Line     `json:"lines,omitempty"`
	Comparisons []*Type    `json:"comparisons,omitempty"` // what each compares
	// FloatOperations are those that may make a NaN or an infinity. The first has the number 1.
	FloatOperations []Site `json:"float_operations,omitempty"`
	// HasMoreFloatOperations is set if there were too many to list, and so to watch.
	HasMoreFloatOperations bool `json:"has_more_float_operations,omitempty"`
	// ChecksFinite is unset in a target that was built before its runtime could check that outputs are finite.
	ChecksFinite bool `json:"checks_finite,omitempty"`
	// Dimensions is how many of x, y and z it reads of its position in the block, then in the grid.
	Dimensions [2]int `json:"dimensions"`
	// CallStack is the bytes that a GPU thread needs for calls that could not be inlined, as recursive ones cannot.
	CallStack int `json:"call_stack,omitempty"`
	// Features are edges, then accesses, then comparisons.
	Edges    int `json:"edges"`
	Features int `json:"features"`
}

// Err returns an UnsupportedError if the kernel is unsupported.
func (k *Kernel) Err() error { return Unsupported(k.UnsupportedReason) }

// WithError returns a copy of the kernel whose Err gives that error, for storing.
func (k *Kernel) WithError(err *UnsupportedError) Kernel {
	unsupported := *k
	unsupported.UnsupportedReason = err.Reason
	return unsupported
}

// Matches reports whether a user's name for a kernel means this one. A name may
// leave out namespaces, and without template arguments it means every instance.
func (k *Kernel) Matches(name string) bool {
	name = strings.ReplaceAll(name, " ", "")
	full := strings.ReplaceAll(k.Name, " ", "")
	template, _, _ := strings.Cut(full, "<")
	requested := strings.ReplaceAll(k.Requested, " ", "")
	for _, own := range []string{full, template, requested} {
		if own == name || strings.HasSuffix(own, "::"+name) {
			return true
		}
	}
	return name == k.Symbol
}

// A Template is the kernels that share their source. One that is no template is its own.
type Template struct {
	File, Name string
}

// Template returns the kernel's.
func (k *Kernel) Template() Template {
	name, _, _ := strings.Cut(k.Name, "<")
	return Template{File: k.File, Name: name}
}

var unsafeInFileName = lazy.Regexp(`[^\w.-]+`)

// FileName returns the kernel's name in a form that suits a file or a folder.
func (k *Kernel) FileName() string {
	const longest = 100
	name := strings.Trim(unsafeInFileName().ReplaceAllString(k.Name, "_"), "_")
	return name[:min(len(name), longest)]
}

// CountFeatures returns the coverage in a feature map, which has a word for each of a kernel's
// Features, and in it a bit for each class of that feature's value that has been seen.
func CountFeatures(seen []uint32) (count int) {
	for _, classes := range seen {
		count += bits.OnesCount32(classes)
	}
	return count
}

// HasFewSites reports whether checks can be inlined at every site. With more, that costs
// seconds of compilation.
func (k *Kernel) HasFewSites() bool { return len(k.Sites) <= 160 }

// Signature returns the kernel's name and parameters as C++.
func (k *Kernel) Signature() string {
	params := make([]string, len(k.Params))
	for i, param := range k.Params {
		params[i] = strings.ReplaceAll(param.Type.Name+" "+param.Name, "* ", "*")
	}
	return k.Name + "(" + strings.Join(params, ", ") + ")"
}

// A Space is where a variable lives, as the runtime numbers it.
type Space int

// The spaces.
const (
	Global Space = iota
	Shared
	DynamicShared
	Constant
)

func (s Space) String() string {
	return [...]string{"global", "shared", "dynamic shared", "constant"}[s]
}

// A Variable is a __device__, __shared__ or __constant__ variable, or a literal.
type Variable struct {
	Name  string `json:"name"`
	Space Space  `json:"space"`
	Size  int    `json:"size"`
	Type  *Type  `json:"type,omitempty"` // nil if it has no debug information
	// Settable is set if the host may give it a value, and Unset if the source gives it none.
	Settable bool `json:"settable,omitempty"`
	Unset    bool `json:"unset,omitempty"`
	// OnlyRead is set if the kernel never writes it.
	OnlyRead bool `json:"only_read,omitempty"`
}

// Variable returns the variable that is the object of that number, or else the zero Variable.
func (k *Kernel) Variable(object uint32) Variable {
	if object == 0 || int(object) > len(k.Variables) {
		return Variable{}
	}
	return k.Variables[object-1]
}

// Elements returns the length of an array, over all its dimensions, and else 1.
func (v Variable) Elements() int {
	if v.Type == nil || v.Type.Kind != Array {
		return 1
	}
	return v.Size / max(1, v.Type.Elem.Size)
}

// Tagged pointers, as the runtime decodes them.
const (
	// IDShift is the bit above which a pointer holds the id of its object.
	IDShift = 48
	// FirstLocal is the lowest id of a thread's local objects.
	FirstLocal = 0xf000
)

// PointerTo returns the address that a kernel sees for the start of an object.
func PointerTo(id int) uint64 { return uint64(id)<<IDShift | 1<<(IDShift-1) }

// ObjectAt returns the id of the object that an address points into.
func ObjectAt(pointer uint64) int { return int(pointer >> IDShift) }

// A Frame is a line of the user's source, in a function.
type Frame struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Start    int    `json:"start"` // the function's first line
}

func (f Frame) String() string { return fmt.Sprintf("%s:%d", f.File, f.Line) }

// A Site is an operation that the runtime may have to name.
type Site struct {
	// Frames is the call chain, innermost first and without the frames of CUDA's
	// headers. It is never empty.
	Frames    []Frame `json:"frames"`
	What      string  `json:"what"`                // such as "read", or the name of a local
	IsStruct  bool    `json:"is_struct,omitempty"` // of an unset local, or of its elements
	Assertion string  `json:"assertion,omitempty"` // its condition, as written
	Size      int     `json:"size,omitempty"`
	// Pointer names the parameter that an access goes through, if that is known and any parameter is Restrict.
	Pointer  string `json:"pointer,omitempty"`
	Restrict bool   `json:"restrict,omitempty"`
	Edge     int    `json:"edge"` // the feature that tells whether it was reached
}

// Site returns the site that the runtime numbers so, or else the kernel's first line.
func (k *Kernel) Site(number uint32) Site {
	if number == 0 || int(number) > len(k.Sites) {
		return Site{Frames: []Frame{{Function: k.Name, File: k.File, Line: k.Line, Start: k.Line}}}
	}
	return k.Sites[number-1]
}

// FloatOperation returns the operation that the runtime numbers so, if there is one.
func (k *Kernel) FloatOperation(number uint32) (operation Site, exists bool) {
	if number == 0 || int(number) > len(k.FloatOperations) {
		return Site{}, false
	}
	return k.FloatOperations[number-1], true
}

// A Line is a line of source that has code, and the edges that lead to it.
type Line struct {
	File  string `json:"file"`
	Line  int    `json:"line"`
	Edges []int  `json:"edges"`
}

// Coverage has the lines of some kernels, and whether each was reached.
type Coverage map[Frame]bool

// Add takes in a kernel's lines.
func (c Coverage) Add(k *Kernel, isReached func(edge int) bool) {
	for _, line := range k.Lines {
		place := Frame{File: line.File, Line: line.Line}
		c[place] = c[place] || slices.ContainsFunc(line.Edges, isReached)
	}
}

// Merge takes in the lines of another.
func (c Coverage) Merge(other Coverage) {
	for place, isReached := range other {
		c[place] = c[place] || isReached
	}
}

// NeverReached returns those lines in order, as "file:line".
func (c Coverage) NeverReached() []string {
	lines := []string{}
	byPlace := func(a, b Frame) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) }
	for _, place := range slices.SortedFunc(maps.Keys(c), byPlace) {
		if !c[place] {
			lines = append(lines, place.String())
		}
	}
	return lines
}
