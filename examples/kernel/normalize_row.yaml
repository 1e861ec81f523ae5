kernel: normalize_row
args:
  cols: {min: 1, max: blockDim.x}
  row: {length: cols}
  out: {length: blockDim.x, role: out}
block: [32, 128]
grid: 1
