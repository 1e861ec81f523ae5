package checker

// Arm's multi-copy atomic model, after Pulte and others (POPL 2018). An acquiring load is
// LDAR, a releasing store STLR, an acquire fence DMB ISHLD, and a stronger one DMB ISH.
var _ = register(&Model{Name: "armv8", LoadBuffering: true, Allows: func(g *Graph) bool {
	accesses := g.Reads.Or(g.Writes)
	acquires := g.Reads.And(g.Acquires)
	releases := g.Writes.And(g.Releases)
	forwarded := g.RF.And(g.PO)
	sameCell := g.PO.And(g.SameCell)
	dependency := g.Addr.Or(g.Data, g.Ctrl.Or(g.Addr.Then(g.PO)).To(g.Writes), g.Addr.Or(g.Data).Then(forwarded))
	atomicity := g.RMW.Or(forwarded.From(g.Updates).To(acquires))
	barriers := g.PO.To(g.Fences.And(g.Releases)).Or(g.PO.From(g.Reads).To(g.Fences.And(g.Acquires))).Then(g.PO)
	halfBarriers := g.PO.From(acquires).Or(g.PO.To(releases), g.PO.From(releases).To(acquires))
	ordered := dependency.Or(atomicity, barriers, halfBarriers, sameCell.To(g.Writes), g.Sync, g.External(g.Communication()))
	return sameCell.Or(g.Communication()).Acyclic() && ordered.From(accesses).To(accesses).Acyclic()
}})
