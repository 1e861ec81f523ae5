kernel: transpose
args:
  rows: {min: 1, max: 40}
  cols: {min: 1, max: 40}
  in: {length: rows * cols}
  out: {length: rows * cols, role: out}
block: [[8, 8, 1]]
grid: ["ceil_div(cols, 8)", "ceil_div(rows, 8)", 1]
