kernel: add_bias
args:
  rows: {min: 1, max: 20000000}
  cols: {values: [64, 256]}
  activations: {length: rows * cols, role: inout}
  bias: {length: cols}
block: 64
grid: rows
