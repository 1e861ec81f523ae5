kernel: top_k
args:
  rows: {min: 1, max: 64}
  cols: {min: 1, max: 32}
  k: {min: 1, max: 8}
  scores: {length: rows * cols}
  top: {length: rows * k, role: out}
block: 32
grid: ceil_div(rows, blockDim.x)
