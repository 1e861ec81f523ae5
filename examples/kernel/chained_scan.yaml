kernel: chained_scan
args:
  tile_sums: {length: gridDim.x, min: 0, max: 1000}
  totals: {length: gridDim.x, role: out}
  done: {length: gridDim.x, value: 0, role: inout}
block: 1
grid: {min: 1, max: 16}
