kernel: arrival_count
args:
  in: {length: blockDim.x}
  out: {length: blockDim.x, role: out}
block: [64, 128]
grid: 1
