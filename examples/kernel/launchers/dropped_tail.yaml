launcher: scale
reference: scale_on_cpu
args:
  n: {min: 1, max: 4096}
  data: {length: n}
