kernel: cub_moments
args:
  in: {length: 64 * gridDim.x, min: -10, max: 10}
  moments: {length: gridDim.x, role: out}
block: 64
grid: {min: 1, max: 4}
