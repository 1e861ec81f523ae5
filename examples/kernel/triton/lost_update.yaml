kernel: lost_update
num_warps: [1, 4]
args:
  BLOCK: 64
  n: {min: 2, max: 1000}
  x: {type: int32, length: n}
  total: {type: int32, length: 1}
grid: ceil_div(n, BLOCK)
