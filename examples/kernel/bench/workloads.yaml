# Every case keeps all 256 threads busy.
kernel: vector_add
args:
  n: 256
  a: {length: n}
  b: {length: n}
  sum: {length: n, role: out}
block: 256
grid: 1
---
kernel: reduction
args:
  n: 256
  in: {length: n}
  total: {length: 1, role: out}
block: 256
grid: 1
