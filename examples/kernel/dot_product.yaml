kernel: dot_product
args:
  n: {min: 1, max: 512}
  a: {length: n, min: -10, max: 10}
  b: {length: n, min: -10, max: 10}
  shares: {length: gridDim.x, role: out}
block: [32, 128]
grid: ceil_div(n, blockDim.x)
