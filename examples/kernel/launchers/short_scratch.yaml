launcher: sum
args:
  n: {min: 0, max: 5000}
  in: {length: n}
  total: {length: 1, role: out}
