kernel: padded_rows
args:
  in: {length: 8 * 32}
  out: {length: 32, role: out}
block: 32
grid: 1
