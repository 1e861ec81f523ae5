launcher: add_tensors
let:
  n: {min: 1, max: 4096}
args:
  a: {shape: [n], type: float}
  b: {shape: [n], type: float}
---
kernel: add_kernel
args:
  n: {min: 1, max: 4096}
  a: {length: n}
  b: {length: n}
  out: {length: n, role: out}
block: 256
grid: ceil_div(n, 256)
