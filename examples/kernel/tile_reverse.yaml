kernel: tile_reverse
args:
  n: {min: 1, max: 4096}
  in: {length: n}
  out: {length: n, role: out}
block: [32, 96, 256]
grid: ceil_div(n, blockDim.x)
