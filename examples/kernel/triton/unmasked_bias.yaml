kernel: unmasked_bias
let:
  rows: {min: 1, max: 8}
args:
  BLOCK: 256
  columns: {min: 1, max: BLOCK}
  x: {type: float16, length: rows * columns}
  bias: {type: float16, length: columns}
grid: rows
