launcher: rms_norm
let:
  rows: {min: 1, max: 32}
  columns: {min: 1, max: 1024}
args:
  out: {shape: [rows, columns], type: float, role: out}
  in: {shape: [rows, columns], type: float}
  weight: {shape: [columns], type: float}
---
kernel: rms_norm_kernel
let:
  rows: {min: 1, max: 32}
args:
  columns: {min: 1, max: 1024}
  out: {length: rows * columns, role: out}
  in: {length: rows * columns}
  weight: {length: columns}
block: 128
grid: rows
