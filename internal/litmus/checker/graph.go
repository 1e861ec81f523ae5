package checker

// A Graph is the atomic accesses and the fences of an execution, or of the start of one.
// Plain accesses are left out: without a race, these order them. An update is a read and
// a write, and a lock is an acquiring update, which a releasing write undoes.
type Graph struct {
	Reads, Writes, Fences, Updates Set
	Acquires, Releases, SeqCst     Set // the first two include what is stronger

	PO   Relation // program order
	Sync Relation // what the start and the end of a team, and barriers, order
	RF   Relation // from a write to the reads of it
	CO   Relation // from a write to the later ones of its cell
	FR   Relation // from a read to the writes after the one that it reads
	RMW  Relation // from an update's read to its write

	SameCell         Relation
	Addr, Data, Ctrl Relation // from a read to what depends on it in that way

	sameThread Relation
}

// Communication returns RF, CO and FR together.
func (g *Graph) Communication() Relation { return g.RF.Or(g.CO, g.FR) }

// External keeps the pairs that are of two threads.
func (g *Graph) External(r Relation) Relation { return r.Minus(g.sameThread) }

// graph returns nil if the events that are not settled are too many for one.
func (l *eventLog) graph() *Graph {
	var ids []int
	for id := l.settled; id < len(l.events); id++ {
		if l.events[id].order != Plain {
			ids = append(ids, id)
		}
	}
	if len(ids) > maxGraph {
		return nil
	}
	g := &Graph{}
	relations := []*Relation{
		&g.PO, &g.Sync, &g.RF, &g.CO, &g.FR, &g.RMW, &g.SameCell, &g.Addr, &g.Data, &g.Ctrl, &g.sameThread,
	}
	rows := make(Relation, len(relations)*len(ids))
	for i, r := range relations {
		*r = rows[i*len(ids):][:len(ids)]
	}
	for i, id := range ids {
		g.classify(i, &l.events[id])
		for j, other := range ids {
			if i != j {
				g.relate(l, i, j, id, other)
			}
		}
	}
	return g
}

// classify adds event i to the sets that it belongs to.
func (g *Graph) classify(i int, e *event) {
	mark := func(s *Set, holds bool) {
		if holds {
			s.add(i)
		}
	}
	mark(&g.Reads, e.kind == Read)
	mark(&g.Writes, e.kind == Write)
	mark(&g.Fences, e.kind == Fence)
	mark(&g.Updates, e.update)
	mark(&g.Acquires, e.order.acquires() && e.kind != Write)
	mark(&g.Releases, e.order.releases() && e.kind != Read)
	mark(&g.SeqCst, e.order == SeqCst)
}

// relate adds the edges from the graph's event i to its event j, whose ids in the log are from and to.
func (g *Graph) relate(l *eventLog, i, j, from, to int) {
	a := &l.events[from]
	b := &l.events[to]
	mark := func(r Relation, holds bool) {
		if holds {
			r[i].add(j)
		}
	}
	together := a.thread == b.thread
	before := together && a.serial < b.serial
	mark(g.sameThread, together)
	mark(g.PO, before)
	mark(g.Sync, b.teamSync.covers(a))
	mark(g.RMW, a.update && a.kind == Read && to == from+1)
	mark(g.Addr, before && b.addressDeps&a.bit != 0)
	mark(g.Data, before && b.value.Deps.Atomic&a.bit != 0 && b.kind == Write)
	mark(g.Ctrl, before && b.controlDeps&a.bit != 0)
	if a.cell == nil || a.cell != b.cell {
		return
	}
	later := b.kind == Write && a.source != guessed && l.rank(a) < b.rank
	mark(g.SameCell, true)
	mark(g.RF, b.kind == Read && b.source == from)
	mark(g.CO, a.kind == Write && later)
	mark(g.FR, a.kind == Read && later)
}
