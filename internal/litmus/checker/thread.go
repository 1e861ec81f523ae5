package checker

// A Thread is code that the checker runs, one action at a time. It knows nothing of
// other threads or of memory.
type Thread interface {
	// Step runs to the next action. result answers the one before, if that has an answer.
	Step(result Value) Action
	// Clone returns a thread that goes on from here without affecting this one.
	Clone() Thread
}

// An Order is the memory order of an access or a fence.
type Order uint8

// The orders.
const (
	Plain Order = iota
	Relaxed
	Acquire
	Release
	AcqRel
	SeqCst
)

func (o Order) String() string {
	return [...]string{"plain", "relaxed", "acquire", "release", "acq_rel", "seq_cst"}[o]
}

func (o Order) acquires() bool { return o == Acquire || o >= AcqRel }
func (o Order) releases() bool { return o >= Release }

// Deps are the reads of its own thread that a value is computed from, a bit for each.
// The checker hands them out with what is read, and a thread passes them on.
type Deps struct{ Atomic, Plain uint64 }

// With returns the union.
func (d Deps) With(other Deps) Deps {
	return Deps{Atomic: d.Atomic | other.Atomic, Plain: d.Plain | other.Plain}
}

// A Value is up to 64 bits. Those beyond its width are zero.
type Value struct {
	Bits   uint64
	Poison bool // nothing has defined it
	Deps   Deps
}

// A Kind is a sort of action.
type Kind uint8

// The kinds of action, and what answers each.
const (
	Read   Kind = iota // the value
	Write              // nothing
	Update             // the old value
	Fence
	Fill // of a range, as memset does; with poison, it frees the range
	Lock
	Unlock
	Spawn   // starts a team, and waits until all of it has finished
	Barrier // waits for the thread's team
	Choose  // each number below Count, in some execution
	Take    // one of Count pieces of work that no thread of the team has, or Count for no more
	Finish
	// Spin tells that the thread has gone round a loop, and is where it was. The checker
	// then has, or will have, the same execution without that iteration.
	Spin
	Undefined   // behaviour, for Reason
	Unsupported // by the front end, for Reason
)

// An Action is what a thread does next.
type Action struct {
	Kind  Kind
	Order Order
	// Piecewise marks a plain access that is part of an atomic one, too large for a cell.
	// If it races with another atomic access, the program is not racy, but unsupported.
	Piecewise bool
	// Address is a cell's or a lock's. Cells of different addresses must not overlap.
	Address Value
	Size    uint64 // in bytes
	// Value is what is written. For a read or an update, it is what the cell holds
	// if nothing has written it.
	Value Value
	// Change gives an update's new value. If it writes none, as a failed
	// compare-and-swap does, the update is a read of the order Failure.
	Change  func(old Value) (updated Value, writes bool)
	Failure Order
	// Control has what all the thread's branches so far depend on.
	Control Deps

	Team    []Thread // to spawn
	Count   int
	Outcome []int64 // when the first thread finishes
	Reason  string
	Site    *Site
	// Operations is how many the thread carried out on the way here, which counts against the budget.
	Operations int
}

// A Site is a place in the program, for explanations.
type Site struct {
	Line int
	Cell string // the name of what it accesses or locks, if that is known
}
