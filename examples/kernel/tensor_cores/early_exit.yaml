kernel: early_exit
let:
  clusters: {min: 1, max: 4}
args:
  in: {length: 64 * clusters}
  out: {length: 64 * clusters, role: out}
block: 32
grid: 2 * clusters
