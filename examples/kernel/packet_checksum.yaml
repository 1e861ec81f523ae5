kernel: packet_checksum
args:
  n: {min: 1, max: 32}
  packets: {length: n}
  sums: {length: n, role: out}
block: 32
grid: 1
