package checker

// RC11 is the model of C and C++ as repaired by Lahav, Vafeiadis, Kang, Hur and Dreyer (PLDI 2017).
var RC11 = register(&Model{Name: "rc11", IsLanguage: true, Allows: func(g *Graph) bool {
	return g.PO.Or(g.RF, g.Sync).Acyclic() && repairedC11(g)
}})

// RC11WithLoadBuffering is RC11 without its ban on load buffering, which neither LLVM nor Arm keeps.
// Atomics of a cell that only one thread uses order nothing in it, since LLVM may remove them.
var RC11WithLoadBuffering = &Model{
	Name:          "rc11 with load buffering",
	LoadBuffering: true,
	IsLanguage:    true,
	Allows:        repairedC11OfShared,
}

func repairedC11OfShared(g *Graph) bool {
	shared := g.Fences
	for _, others := range g.External(g.SameCell) {
		shared = shared.Or(others)
	}
	kept := *g
	kept.PO = g.PO.From(shared).To(shared)
	kept.SeqCst = g.SeqCst.And(shared)
	return repairedC11(&kept)
}

// repairedC11 checks the axioms of coherence and of sequential consistency. hb, eco and scb are the paper's.
func repairedC11(g *Graph) bool {
	ownLaterWrites := g.PO.And(g.SameCell).Maybe().From(g.Writes).To(g.Writes)
	releaseSequence := ownLaterWrites.Then(g.RF.Then(g.RMW).Plus().Maybe())
	fromRelease := g.PO.From(g.Fences).Maybe().From(g.Releases)
	toAcquire := g.PO.To(g.Fences).Maybe()
	synchronisesWith := fromRelease.Then(releaseSequence).Then(g.RF).Then(toAcquire).To(g.Acquires)
	hb := g.PO.Or(synchronisesWith, g.Sync).Plus()
	eco := g.Communication().Plus()
	if !hb.Then(eco.Maybe()).Irreflexive() {
		return false
	}
	fences := g.Fences.And(g.SeqCst)
	elsewhere := g.PO.Minus(g.SameCell)
	scb := g.PO.Or(elsewhere.Then(hb).Then(elsewhere), hb.And(g.SameCell), g.CO, g.FR, g.Sync)
	ofAccesses := hb.From(fences).Maybe().From(g.SeqCst).Then(scb).Then(hb.To(fences).Maybe()).To(g.SeqCst)
	ofFences := hb.Or(hb.Then(eco).Then(hb)).From(fences).To(fences)
	return ofAccesses.Or(ofFences).Acyclic()
}
