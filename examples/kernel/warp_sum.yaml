kernel: warp_sum
args:
  in: {length: gridDim.x * blockDim.x}
  sums: {length: gridDim.x * blockDim.x / 32, role: out}
block: [32, 64]
grid: {min: 1, max: 4}
