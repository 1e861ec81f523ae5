package checker

// A Thread is code that the checker runs, one action at a time. It knows nothing of
// other threads or of memory.
type Thread interface {
	// Step runs to the next action. result answers the one before, if that has an answer.
	Step(result Value) Action
	// Clone returns a thread that goes on from here without affecting this one.
	Clone() Thread
}

// A Direct thread makes its plain accesses itself, which is much faster than by actions.
// An address of its is a number of an object in the upper half, and an offset in the lower.
type Direct interface {
	Thread
	// Attach gives the first thread the memory. It must pass that on to the threads that it starts.
	Attach(*Memory)
	// CloneOver is Clone, but may take the storage of a clone that neither runs again nor has clones that do.
	CloneOver(spare Thread) Thread
	// Initial returns what an aligned word holds before any write, and which of its bits are undefined.
	Initial(address uint64) (bits, undef uint64)
	// NameOf returns what to call an address in an explanation.
	NameOf(address uint64) string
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
// The checker hands them out with what is read, and a thread passes them on. Of plain reads, only those
// that race have one.
type Deps struct{ Atomic, Plain uint64 }

// With returns the union.
func (d Deps) With(other Deps) Deps {
	return Deps{Atomic: d.Atomic | other.Atomic, Plain: d.Plain | other.Plain}
}

// A Value is up to 64 bits. Those beyond its width are zero.
type Value struct {
	Bits   uint64
	Poison bool // it is not wholly defined
	// Undef, of a value that is poison only for being partly uninitialised, has the bits that are.
	// Masking those off gives a defined value, as reading a bit-field does.
	Undef uint64
	Deps  Deps
}

// Slice returns some of the value's bytes.
func (v Value) Slice(offset, size uint64) Value {
	mask := spread[bytesAt(0, size)]
	v.Bits = v.Bits >> (8 * offset) & mask
	if v.Undef != 0 {
		v.Undef = v.Undef >> (8 * offset) & mask
		v.Poison = v.Undef != 0
	}
	return v
}

// followedBy returns the value's bytes, of which there are size, and then the other's.
func (v Value) followedBy(upper Value, size uint64) Value {
	joined := Value{Poison: v.Poison || upper.Poison, Deps: v.Deps.With(upper.Deps)}
	if v.Poison == (v.Undef != 0) && upper.Poison == (upper.Undef != 0) {
		joined.Bits = v.Bits | upper.Bits<<(8*size)
		joined.Undef = v.Undef | upper.Undef<<(8*size)
	}
	return joined
}

// A Kind is a sort of action.
type Kind uint8

// The kinds of action, and what answers each.
const (
	Read   Kind = iota // the value
	Write              // nothing
	Update             // the old value
	Fence
	Lock
	Unlock
	// Wait blocks until the cell is not zero, and acquires the write that made it so. Only one write may do that.
	Wait
	Spawn   // starts a team, and waits until all of it has finished, with its tasks
	Barrier // waits for the thread's team, and for all of the team's tasks
	// Start starts Team[0] as a task, and goes on. The answer is a handle for Await, which any thread may use until
	// the team ends. A task is a thread that belongs to its creator's team, but takes no part in its barriers or its
	// worksharing. All that its creator has done happens before it. It ends with Finish.
	Start
	// Await waits until the Tasks have finished, and with Descendants all that they started too.
	// All that those did happens before what follows. A task with dependences begins with an Await.
	Await
	Choose // each number below Count, in some execution
	Take   // one of Count pieces of work that no thread of the team has, or Count for no more
	Finish
	Exit  // ends the program with the Outcome, whatever the other threads are doing
	Pause // does nothing. A long computation pauses now and then, so that the search can stop it
	// Spin tells that the thread has gone round a loop, and is where it was. The checker
	// then has, or will have, the same execution without that iteration.
	Spin
	Redundant   // another execution does all that this one can
	Undefined   // behaviour, for Reason
	Unsupported // by the front end, for Reason
)

// An Action is what a thread does next.
type Action struct {
	Kind  Kind
	Order Order
	// Address is a cell's or a lock's. An atomic access may not cross a multiple of eight bytes.
	Address Value
	Size    uint64 // in bytes
	// Value is what is written. For a read or an update by a thread that is not Direct, it is what the cell holds
	// if nothing has written it.
	Value Value
	// Change gives an update's new value. If it writes none, as a failed
	// compare-and-swap does, the update is a read of the order Failure.
	Change  func(old Value) (updated Value, writes bool)
	Failure Order
	// Control has what all the thread's branches so far depend on.
	Control Deps

	Team        []Thread // to spawn or to start
	Tasks       []uint64 // to await, by their handles
	Descendants bool
	Count       int
	Outcome     []int64 // when the first thread finishes
	Reason      string
	// Sampled, if set, is why the thread leaves out some of its choices. The search goes on, since a flaw that it
	// finds is real, but its result is incomplete.
	Sampled string
	// Doubt, if set, is why a race in this execution may not be real. One is then a reason to give up.
	Doubt string
	// State, at a barrier, is a hash of all that the thread's future depends on, or zero.
	State uint64
	Site  *Site
	// Operations is how many the thread carried out on the way here, which counts against the budget.
	Operations int
}

// A Site is a place in the program, for explanations.
type Site struct {
	Line int
	Cell string // the name of what it accesses or locks, for a thread that is not Direct
}
