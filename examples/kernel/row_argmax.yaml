kernel: row_argmax
args:
  cols: {min: 1, max: blockDim.x}
  scores: {length: gridDim.x * cols}
  best: {length: gridDim.x, role: out}
block: [32, 64, 128]
grid: {min: 1, max: 4}
shared_bytes: 8 * blockDim.x
