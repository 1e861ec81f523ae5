kernel: group_sum
args:
  in: {length: gridDim.x * blockDim.x, min: -1000, max: 1000}
  sums: {length: gridDim.x, role: out}
block: [32, 128]
grid: {min: 1, max: 4}
