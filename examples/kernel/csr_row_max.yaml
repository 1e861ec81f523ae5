kernel: csr_row_max
args:
  rows: {min: 1, max: 64}
  stored: {min: 1, max: 256}
  offsets: {length: rows + 1, offsets: true, max: stored}
  values: {length: stored}
  greatest: {length: rows, role: out}
block: 32
grid: ceil_div(rows, blockDim.x)
