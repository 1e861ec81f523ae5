kernel: delay_line
args:
  n: {min: 1, max: 512}
  delay: {min: 0, max: 16}
  in: {length: n}
  out: {length: n, role: out}
block: [32, 128]
grid: ceil_div(n, blockDim.x)
