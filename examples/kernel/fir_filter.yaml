kernel: fir_filter
args:
  n: {min: 1, max: 256}
  length: {min: 1, max: 16}
  in: {length: n}
  out: {length: n, role: out}
variables:
  taps: {min: -1, max: 1}
block: 64
grid: ceil_div(n, blockDim.x)
