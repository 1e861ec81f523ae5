kernel: last_block_sum
args:
  n: {min: 1, max: 512}
  in: {length: n, min: -1000, max: 1000}
  shares: {length: gridDim.x, role: out}
  total: {length: 1, role: out}
block: [32, 64]
grid: ceil_div(n, blockDim.x)
