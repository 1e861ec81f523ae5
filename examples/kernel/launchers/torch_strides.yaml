launcher: row_sum
reference: row_sum_on_cpu
tolerance: 1e-3
let:
  rows: {min: 1, max: 16}
  columns: {min: 1, max: 64}
args:
  x: {shape: [rows, columns], type: float, strides: any, min: 0, max: 1}
