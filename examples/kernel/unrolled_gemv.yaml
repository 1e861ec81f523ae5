kernel: unrolled_gemv
reference: plain_gemv
args:
  cols: {min: 1, max: 32}
  a: {length: blockDim.x * cols, min: -100, max: 100}
  x: {length: cols, min: -100, max: 100}
  y: {length: blockDim.x, role: out}
block: 32
grid: 1
