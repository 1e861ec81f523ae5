kernel: count_positive
args:
  n: {min: 1, max: 512}
  in: {length: n}
  total: {length: 1, value: 0, role: inout}
block: [32, 128]
grid: ceil_div(n, blockDim.x)
