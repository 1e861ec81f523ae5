kernel: half2_scale
args:
  n: {min: 1, max: 512}
  factor: {min: -4, max: 4}
  data: {length: n, role: inout}
block: [32, 128]
grid: ceil_div(n, 2 * blockDim.x)
