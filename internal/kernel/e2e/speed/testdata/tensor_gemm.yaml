kernel: tensor_gemm
args:
  n: 128
  a: {length: n * n}
  b: {length: n * n}
  c: {length: n * n, role: out}
block: 128
grid: [n / 64, n / 64]
