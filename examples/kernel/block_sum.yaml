kernel: block_sum
args:
  n: {min: 1, max: 512}
  in: {length: n, min: -1000, max: 1000}
  total: {length: 1, role: out}
block: [64, 96, 128]
grid: 1
same_output: true
