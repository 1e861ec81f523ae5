kernel: tiles::prefix_sum<float, 64>
args:
  data: {length: 64 * gridDim.x, min: -100, max: 100, role: inout}
block: 64
grid: {min: 1, max: 4}
