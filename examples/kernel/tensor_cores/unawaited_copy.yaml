kernel: unawaited_copy
let:
  tiles: {min: 1, max: 8}
args:
  in: {length: 128 * tiles}
  out: {length: 128 * tiles, role: out}
block: 128
grid: tiles
