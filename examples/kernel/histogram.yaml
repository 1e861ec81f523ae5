kernel: histogram
args:
  n: {min: 1, max: 1024}
  bytes: {length: n}
  bins: {length: 16, value: 0, role: inout}
block: [32, 128]
grid: {min: 1, max: 4}
