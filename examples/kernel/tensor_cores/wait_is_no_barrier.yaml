kernel: wait_is_no_barrier
args:
  in: {length: 64}
  out: {length: 64, role: out}
block: 64
grid: 1
