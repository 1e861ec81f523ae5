package transform

import "github.com/irsift/irsift/internal/mlir"

// An omp.flush is a seq_cst fence. Adding one only removes executions. Removing
// one only adds them, provided that the program stays free of data races.

const flush = "omp.flush"

func flushBefore(op *mlir.Op) edit {
	return newEdit(op, "a flush before "+op.Name, func() { op.InsertBefore(mlir.NewOp(flush, nil)) })
}

func insertFence(p *program) (edits []edit) {
	for _, op := range p.threadStatements() {
		edits = append(edits, flushBefore(op))
	}
	return edits
}

func insertFenceBetweenAtomics(p *program) (edits []edit) {
	unfenced := map[*mlir.Block]bool{} // whether an atomic came since the block's last flush
	for _, op := range p.threadStatements() {
		if isAtomic(op) && unfenced[op.Block] {
			edits = append(edits, flushBefore(op))
		}
		if isAtomic(op) {
			unfenced[op.Block] = true
		} else if op.Name == flush {
			unfenced[op.Block] = false
		}
	}
	return edits
}

func removeFence(p *program) (edits []edit) {
	if p.sharing().mayOrderPlainAccesses() {
		return nil
	}
	for _, op := range p.threadStatements() {
		if op.Name == flush {
			edits = append(edits, newEdit(op, "the flush removed", op.Remove))
		}
	}
	return edits
}

// insertFenceAroundSeqCst needs every atomic of the threads to be seq_cst. A
// race-free program is then sequentially consistent, and no fence can change it.
// Beside a weaker atomic, the fence would order that one too.
func insertFenceAroundSeqCst(p *program) (edits []edit) {
	if !p.allSeqCst() {
		return nil
	}
	for _, op := range p.threadStatements() {
		if isAtomic(op) {
			edits = append(edits, newEdit(op, "flushes around "+op.Name, func() {
				op.InsertBefore(mlir.NewOp(flush, nil))
				op.InsertAfter(mlir.NewOp(flush, nil))
			}))
		}
	}
	return edits
}
