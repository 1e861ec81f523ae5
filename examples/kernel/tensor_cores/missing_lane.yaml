kernel: missing_lane
args:
  rows: {min: 1, max: 64}
  a: {length: rows * 4}
  b: {length: 32}
  c: {length: rows * 4, role: out}
block: 32
grid: ceil_div(rows, 8)
