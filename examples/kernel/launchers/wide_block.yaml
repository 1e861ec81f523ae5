launcher: negate
args:
  rows: {min: 1, max: 8}
  columns: {min: 1, max: 4096}
  matrix: {length: rows * columns}
