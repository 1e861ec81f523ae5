kernel: expected_bytes
args:
  n: {min: 1, max: 256}
  in: {length: n}
  out: {length: n, role: out}
block: 64
grid: ceil_div(n, 64)
