// Package manifest reads what a user says about a kernel: the arguments and launch configurations that its callers
// may give it. Every generated test case satisfies the manifest, so a failure means a bug.
//
// There are two steps. Parse turns YAML, or GUnit's JSON, into a Spec, which is only text. Bind checks a Spec against
// a kernel's signature and compiles it into a Contract: a set of variables, with domains and conditions.
package manifest

// A Text is a word or an expression of a manifest, and its line. Lines and paths are only for error messages.
// They are not stored, so that a new comment or path leaves a campaign the same.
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
func Exactly(expression string, line int) Range {
	return Range{Values: []Text{{Value: expression, Line: line}}}
}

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
	// Each is the entry for what the pointers among the elements point to.
	Each *Arg `json:"each,omitempty"`

	Length      Range      `json:"length,omitzero"`
	Bytes       Range      `json:"bytes,omitzero"`
	Offset      Range      `json:"offset,omitzero"`
	OffsetBytes Range      `json:"offset_bytes,omitzero"`
	Role        Text       `json:"role,omitzero"`
	Type        Text       `json:"type,omitzero"`
	Types       []Text     `json:"types,omitempty"` // the choices of a tensor's
	Memory      Text       `json:"memory,omitzero"` // "device" or "host"
	Null        Text       `json:"null,omitzero"`   // "always" or "maybe"
	Alias       Text       `json:"alias,omitzero"`
	MayAlias    Text       `json:"may_alias,omitzero"`
	Order       Order      `json:"order,omitempty"`
	Except      Text       `json:"except,omitzero"` // the padding value of a unique buffer
	Shape       []Range    `json:"shape,omitempty"`
	Strides     Text       `json:"strides,omitzero"`  // "contiguous" or "any"
	Content     []byte     `json:"content,omitempty"` // repeats to fill the buffer
	Tolerance   *Tolerance `json:"tolerance,omitempty"`
	Finite      bool       `json:"finite,omitempty"`
}

// describesPointer reports whether the entry says what only a pointer can have.
func (a Arg) describesPointer() bool {
	return a.Length.Given() || a.Bytes.Given() || a.Offset.Given() || a.OffsetBytes.Given() ||
		a.Null.Given() || a.Alias.Given() || a.MayAlias.Given() || a.Role.Value == "out" || a.Finite ||
		a.Memory.Given()
}

// describesBuffer reports whether the entry says what only a pointer or an array can have.
func (a Arg) describesBuffer() bool {
	return a.describesPointer() || a.Role.Given() || a.Type.Given() || a.Order != "" || len(a.Content) > 0 ||
		a.Each != nil || a.describesTensor() || len(a.Types) > 0
}

// describesTensor reports whether the entry says what only a tensor accessor can have.
func (a Arg) describesTensor() bool { return len(a.Shape) > 0 || a.Strides.Given() }

// describesElements reports whether the entry bounds or orders a buffer's elements, or says what they point to.
func (a Arg) describesElements() bool {
	return a.Range.Given() || len(a.Fields) > 0 || a.Order != "" || a.Each != nil
}

// A Launch is the launch configurations that a kernel may get.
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
	// IsLauncher is set if Kernel names a host function.
	IsLauncher bool  `json:"launcher,omitempty"`
	Args       []Arg `json:"args,omitempty"`
	// Lets are integers that are no arguments, for expressions to share.
	Lets []Arg `json:"let,omitempty"`
	Launch
	Warps      Range      `json:"num_warps,omitzero"` // of a Triton kernel
	Require    []Text     `json:"require,omitempty"`
	SameOutput bool       `json:"same_output,omitempty"`
	Tolerance  *Tolerance `json:"tolerance,omitempty"`
	// Reference is another kernel that must give the same outputs, and how it is
	// launched if that differs.
	Reference       Text   `json:"reference,omitzero"`
	ReferenceLaunch Launch `json:"reference_launch,omitzero"`
	// Guessed is set for a draft. All of it is then a guess, except what the launches in the host code show:
	// the values of arguments, and the keys of the launch that are in Certain.
	Guessed bool     `json:"guessed,omitempty"`
	Certain []string `json:"certain,omitempty"`
}
