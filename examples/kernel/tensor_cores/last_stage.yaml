kernel: last_stage
args:
  tiles: {min: 1, max: 8}
  in: {length: 64 * tiles}
  out: {length: 64, role: out}
block: 64
grid: 1
