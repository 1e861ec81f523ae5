kernel: lower_bound
args:
  size: {min: 0, max: 128}
  n: {min: 1, max: 64}
  table: {length: size, sorted: true}
  keys: {length: n}
  places: {length: n, role: out}
block: 32
grid: ceil_div(n, blockDim.x)
