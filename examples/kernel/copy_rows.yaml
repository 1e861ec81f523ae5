kernel: copy_rows
args:
  cols: {min: 1, max: 256}
  in: {length: gridDim.x * cols}
  out: {length: gridDim.x * cols, role: out}
block: [32, 64]
grid: {min: 1, max: 8}
