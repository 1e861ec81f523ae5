// Package manifest reads a kernel's contract: the arguments and launch shapes that
// its callers may give it. Every generated case keeps it, so a failure means a bug.
package manifest

import (
	"fmt"

	"github.com/irsift/irsift/internal/errs"
)

// A Text is a word or an expression of a manifest, and its line. Places serve only the messages about a
// manifest that was just read. They are not stored, so that a new comment or path leaves a campaign the same.
type Text struct {
	Value string `json:"value"`
	Line  int    `json:"-"`
}

// Given reports whether the manifest has the text.
func (t Text) Given() bool { return t.Value != "" }

// A Range is the values that something may take: any of Values, or any from Min to Max.
type Range struct {
	Min    Text   `json:"min,omitzero"`
	Max    Text   `json:"max,omitzero"`
	Values []Text `json:"values,omitempty"`
	NaN    bool   `json:"nan,omitempty"` // whether a float may be NaN besides
}

// Given reports whether the manifest restricts the values.
func (r Range) Given() bool { return r.Min.Given() || r.Max.Given() || len(r.Values) > 0 }

// Exactly returns the range of one expression.
func Exactly(expression string, line int) Range { return Range{Values: []Text{{expression, line}}} }

// A Tolerance is how far two floating-point outputs may be apart.
type Tolerance struct {
	Absolute float64 `json:"absolute"`
	Relative float64 `json:"relative"`
}

// An Order is a property of a buffer's elements taken together.
type Order string

// The orders.
const (
	Sorted  Order = "sorted"
	Offsets Order = "offsets" // sorted, and from exactly the least value to exactly the greatest
	Unique  Order = "unique"
)

// An Arg is what a manifest says of an argument, a field of one, or a variable.
type Arg struct {
	Name  Text  `json:"name"`
	Range Range `json:"range,omitzero"` // of a number, or of each element
	// Fields has the ranges of the members of a buffer's elements.
	Fields []Arg `json:"fields,omitempty"`

	Length      Range      `json:"length,omitzero"`
	Bytes       Range      `json:"bytes,omitzero"`
	Offset      Range      `json:"offset,omitzero"`
	OffsetBytes Range      `json:"offset_bytes,omitzero"`
	Role        Text       `json:"role,omitzero"`
	Type        Text       `json:"type,omitzero"`
	Null        Text       `json:"null,omitzero"` // "always" or "maybe"
	Alias       Text       `json:"alias,omitzero"`
	MayAlias    Text       `json:"may_alias,omitzero"`
	Order       Order      `json:"order,omitempty"`
	Content     []byte     `json:"content,omitempty"` // repeats to fill the buffer
	Tolerance   *Tolerance `json:"tolerance,omitempty"`
}

// placed reports whether the entry says what only a pointer can have.
func (a Arg) placed() bool {
	return a.Length.Given() || a.Bytes.Given() || a.Offset.Given() || a.OffsetBytes.Given() ||
		a.Null.Given() || a.Alias.Given() || a.MayAlias.Given() || a.Role.Value == "out"
}

// ofBuffer reports whether the entry says what only a pointer or an array can have.
func (a Arg) ofBuffer() bool {
	return a.placed() || a.Role.Given() || a.Type.Given() || a.Order != "" || len(a.Content) > 0
}

// restricted reports whether the entry bounds or orders a buffer's elements.
func (a Arg) restricted() bool { return a.Range.Given() || len(a.Fields) > 0 || a.Order != "" }

// A Launch is the shapes that a kernel may be launched with.
type Launch struct {
	Blocks      [][]Range `json:"blocks,omitempty"` // each of one to three dimensions
	Grid        []Range   `json:"grid,omitempty"`
	SharedBytes Range     `json:"shared_bytes,omitzero"`
}

// A Spec is the manifest of one kernel, before it meets the kernel's signature.
type Spec struct {
	File   string `json:"-"`
	Line   int    `json:"-"`
	Kernel Text   `json:"kernel,omitzero"` // if not given, any kernel
	Args   []Arg  `json:"args,omitempty"`
	Launch
	Require    []Text     `json:"require,omitempty"`
	SameOutput bool       `json:"same_output,omitempty"`
	Tolerance  *Tolerance `json:"tolerance,omitempty"`
	// Reference is another kernel that must give the same outputs, and how it is
	// launched if that differs.
	Reference       Text   `json:"reference,omitzero"`
	ReferenceLaunch Launch `json:"reference_launch,omitzero"`
	// Guessed is set for a draft. Nothing in it is then a promise, but for what launch sites vouch for:
	// the values of arguments, and the keys of the launch that are in Certain.
	Guessed bool     `json:"guessed,omitempty"`
	Certain []string `json:"certain,omitempty"`
}

// A mistake is an error at a line of a manifest. Reading one ends by a panic with
// it, so that the readers need not pass errors up through every field.
type mistake struct {
	line    int
	message string
}

func failf(line int, format string, args ...any) {
	panic(mistake{line, fmt.Sprintf(format, args...)})
}

// Errorf returns an error about a line of a manifest. A stored one has no file and no lines.
func Errorf(file string, line int, format string, args ...any) error {
	place := "the stored manifest"
	if file != "" {
		place = fmt.Sprintf("%s:%d", file, line)
	}
	return errs.Inputf("%s: %s", place, fmt.Sprintf(format, args...))
}

// catch turns a mistake into an error about the file.
func catch(file string, err *error) {
	switch cause := recover().(type) {
	case nil:
	case mistake:
		*err = Errorf(file, cause.line, "%s", cause.message)
	default:
		panic(cause)
	}
}
