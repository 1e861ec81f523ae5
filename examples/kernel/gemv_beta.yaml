kernel: gemv_beta
args:
  rows: {min: 1, max: 64}
  cols: {min: 1, max: 16}
  beta: 0
  a: {length: rows * cols, min: -10, max: 10}
  x: {length: cols, min: -10, max: 10}
  y: {length: rows, role: out}
block: 32
grid: ceil_div(rows, blockDim.x)
