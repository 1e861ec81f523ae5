package semantics

import "slices"

// This file models the dependences among libomp's tasks.

// The flags of a kmp_depend_info.
const (
	dependIn      = 0x1
	dependOut     = 0x2
	mutexInOutSet = 0x4
	inOutSet      = 0x8
	allMemory     = 0x80
)

type dependence struct {
	address uint64
	kind    uint64
}

// A dependent is a dependence of an earlier child.
type dependent struct {
	dependence
	child int // its index
}

// dependencesAt reads two lists, each given by a count and an address.
func (t *thread) dependencesAt(lists []register) (dependences []dependence) {
	const infoSize, flagsOffset = 24, 16
	for list := range slices.Chunk(lists, 2) {
		for i := range t.branchOn(list[0]) {
			info := t.get(list[1]).plus(i * infoSize)
			d := dependence{address: t.field(info, 0, word.size), kind: t.field(info, flagsOffset, 1)}
			switch {
			case d.kind&allMemory != 0 || d.address == ^uint64(0):
				d.kind = allMemory
			case d.address == 0:
				continue
			case d.kind&dependOut != 0:
				d.kind = dependOut
			case d.kind != dependIn && d.kind != mutexInOutSet && d.kind != inOutSet:
				unsupported("a dependence has the flags %#x", d.kind)
			}
			dependences = append(dependences, d)
		}
	}
	return dependences
}

// supersedes reports whether all that would wait for an earlier dependence waits for this one too.
func (d dependence) supersedes(earlier dependence) bool {
	return d.kind == allMemory || d.kind == dependOut && d.address == earlier.address && earlier.kind != allMemory
}

func (d dependence) follows(earlier dependence) bool {
	return d.supersedes(earlier) || earlier.kind == allMemory || d.address == earlier.address && d.kind != earlier.kind
}

func (r *runningTask) predecessorsOf(dependences []dependence) (handles []uint64) {
	for _, earlier := range r.dependents {
		if slices.ContainsFunc(dependences, func(d dependence) bool { return d.follows(earlier.dependence) }) {
			handles = append(handles, r.children[earlier.child])
		}
	}
	return handles
}

// addDependent notes the dependences of the next child.
func (r *runningTask) addDependent(dependences []dependence) {
	if len(dependences) == 0 {
		return
	}
	r.dependents = slices.DeleteFunc(slices.Clone(r.dependents), func(earlier dependent) bool {
		return slices.ContainsFunc(dependences, func(d dependence) bool { return d.supersedes(earlier.dependence) })
	})
	for _, d := range dependences {
		r.dependents = append(r.dependents, dependent{dependence: d, child: len(r.children)})
	}
}

// mutexesOf returns the locks that a child holds while it runs, in one order for all children.
func (t *thread) mutexesOf(dependences []dependence) (mutexes []value) {
	var addresses []uint64
	for _, d := range dependences {
		if d.kind == mutexInOutSet {
			addresses = append(addresses, d.address)
		}
	}
	slices.Sort(addresses)
	for _, address := range slices.Compact(addresses) {
		const name = "the mutex of a mutexinoutset"
		from := origin{symbol: name, maker: t.id, serial: int(t.runtime.current.descriptor.Bits), size: address}
		mutexes = append(mutexes, t.module.pointerTo(from, func() object { return object{name: name} }))
	}
	return mutexes
}
