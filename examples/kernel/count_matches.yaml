kernel: count_matches
args:
  n: {min: 1, max: 512}
  key: {min: 0, max: 9}
  in: {length: n, min: 0, max: 9}
  counts: {length: gridDim.x, role: out}
block: [32, 128]
grid: ceil_div(n, blockDim.x)
