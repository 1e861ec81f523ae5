kernel: dropped_depth
same_output: true
tolerance: 1e-3
args:
  k: [48, 64, 160]
  a: {type: float16, length: 32 * k, min: -1, max: 1}
  b: {type: float16, length: k * 32, min: -1, max: 1}
  c: {type: float32, length: 32 * 32, role: out}
grid: 1
