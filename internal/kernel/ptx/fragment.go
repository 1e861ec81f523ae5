package ptx

// A warp holds a matrix in fragments: each lane has some of its elements, packed into registers.
// This file says which, as the figures of the PTX manual do.

const (
	lanes    = 32
	wordBits = 32
)

// A Layout says which lane holds which elements of a matrix.
type Layout struct {
	Rows, Columns int
	Elements      int // of each lane
	At            func(lane, element int) (row, column int)
}

// Transposed returns the layout with rows and columns exchanged.
func (l Layout) Transposed() Layout {
	at := func(lane, element int) (int, int) {
		row, column := l.At(lane, element)
		return column, row
	}
	return Layout{Rows: l.Columns, Columns: l.Rows, Elements: l.Elements, At: at}
}

// Repeated returns the layout with its elements repeated until each lane has so many.
func (l Layout) Repeated(elements int) Layout {
	at := func(lane, element int) (int, int) { return l.At(lane, element%l.Elements) }
	return Layout{Rows: l.Rows, Columns: l.Columns, Elements: elements, At: at}
}

// tiled is the pattern of nearly all fragments. A tile has 8 rows, and each row is shared by 4 lanes, which have a
// run of elements each. The tiles go down a strip of so many rows, then across, and then to the next strip.
func tiled(rows, columns, run, stripRows int) Layout {
	down := min(rows, stripRows) / 8
	across := columns / (4 * run)
	at := func(lane, element int) (row, column int) {
		tile := element / run
		row = tile/(down*across)*stripRows + tile%down*8 + lane/4
		column = (tile/down%across*4+lane%4)*run + element%run
		return row, column
	}
	return Layout{Rows: rows, Columns: columns, Elements: rows * columns / lanes, At: at}
}

// LayoutOfA returns that of the left factor, for elements of so many bits.
func LayoutOfA(m, k, bits int) Layout { return tiled(m, k, max(1, wordBits/bits), 16) }

// LayoutOfB returns that of the right factor.
func LayoutOfB(k, n, bits int) Layout { return tiled(n, k, max(1, wordBits/bits), 8).Transposed() }

// LayoutOfC returns that of an accumulator.
func LayoutOfC(m, n int) Layout { return tiled(m, n, 2, 16) }

// LayoutOfRows returns that of ldmatrix and stmatrix, whose matrices of 8 x 8 lie one below another.
func LayoutOfRows(matrices int, transposes bool) Layout {
	plain := tiled(8*matrices, 8, 2, 8)
	if !transposes {
		return plain
	}
	at := func(lane, element int) (int, int) {
		row, column := plain.At(lane, element)
		return row/8*8 + column, row % 8
	}
	return Layout{Rows: plain.Rows, Columns: plain.Columns, Elements: plain.Elements, At: at}
}

// VoltaProducts is how many a warp computes in one mma.m8n8k4 of halves, each on two groups of four lanes.
const VoltaProducts = 4

// volta stacks the matrices of those products one below another. at is given the lane's place among its eight.
func volta(rows, columns int, at func(thread, element int) (row, column int)) Layout {
	stacked := func(lane, element int) (int, int) {
		row, column := at(lane/16*4+lane%4, element)
		return lane/4%VoltaProducts*rows + row, column
	}
	return Layout{Rows: VoltaProducts * rows, Columns: columns, Elements: rows * columns / 8, At: stacked}
}

func voltaFactor(thread, element int, runsAlongK bool) (outer, k int) {
	if runsAlongK {
		return thread, element
	}
	return thread/4*4 + element, thread % 4
}

// VoltaLayouts returns those of the factors of mma.m8n8k4.
func VoltaLayouts(aIsRowMajor, bIsRowMajor bool) (a, b Layout) {
	a = volta(8, 4, func(thread, element int) (int, int) { return voltaFactor(thread, element, aIsRowMajor) })
	b = volta(4, 8, func(thread, element int) (int, int) {
		column, k := voltaFactor(thread, element, !bIsRowMajor)
		return k, column
	})
	return a, b
}

// VoltaLayoutOfC returns that of its accumulator, for elements of so many bits.
func VoltaLayoutOfC(bits int) Layout {
	return volta(8, 8, func(thread, element int) (int, int) {
		if bits == 16 {
			return thread, element
		}
		return thread&5 + element&2, element&5 + thread&2
	})
}
