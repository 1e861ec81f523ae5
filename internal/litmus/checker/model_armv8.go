package checker

// Arm's multi-copy atomic model, after Pulte and others (POPL 2018). An acquiring load is
// LDAR, a releasing store STLR, an acquire fence DMB ISHLD, and a stronger one DMB ISH.
var _ = register(&Model{Name: "armv8", LoadBuffering: true, Allows: func(g *Graph) bool {
	accesses := g.Reads.Or(g.Writes)
	acquires := g.Reads.And(g.Acquires)
	releases := g.Writes.And(g.Releases)
	forwarded := g.RF.And(g.PO)
	sameCell := g.PO.And(g.SameCell)

	byControl := g.Ctrl.Or(g.Addr.Then(g.PO)).To(g.Writes)
	dependency := g.Addr.Or(g.Data, byControl, g.Addr.Or(g.Data).Then(forwarded))
	atomicity := g.RMW.Or(forwarded.From(g.Updates).To(acquires))

	toFullBarrier := g.PO.To(g.Fences.And(g.Releases))
	toLoadBarrier := g.PO.From(g.Reads).To(g.Fences.And(g.Acquires))
	barriers := toFullBarrier.Or(toLoadBarrier).Then(g.PO)
	halfBarriers := g.PO.From(acquires).Or(g.PO.To(releases), g.PO.From(releases).To(acquires))

	observed := g.External(g.Communication())
	ordered := dependency.Or(atomicity, barriers, halfBarriers, sameCell.To(g.Writes), g.Sync, observed)
	return sameCell.Or(g.Communication()).Acyclic() && ordered.From(accesses).To(accesses).Acyclic()
}})
