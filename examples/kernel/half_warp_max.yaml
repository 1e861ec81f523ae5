kernel: half_warp_max
args:
  in: {length: gridDim.x * blockDim.x}
  greatest: {length: gridDim.x * blockDim.x / 16, role: out}
block: [32, 64]
grid: {min: 1, max: 4}
