kernel: stencil_halo
args:
  n: {min: 1, max: 1024}
  in: {length: n}
  out: {length: n, role: out}
block: [32, 64, 128]
grid: ceil_div(n, blockDim.x)
