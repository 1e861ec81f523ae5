kernel: ragged_fragment
args:
  rows: {min: 1, max: 100}
  a: {length: rows * 16}
  b: {length: 16 * 16}
  c: {length: rows * 16, role: out}
block: 32
grid: ceil_div(rows, 16)
