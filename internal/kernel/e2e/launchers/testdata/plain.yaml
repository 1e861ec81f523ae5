launcher: logarithm
args:
  n: {min: 1, max: 100}
  data: {length: n, min: 0, max: 10, finite: true}
---
launcher: upload
args:
  n: {min: 1, max: 100}
  values: {length: n, memory: host}
  to: {length: n, role: out}
---
launcher: twice
args:
  n: {min: 1, max: 100}
  data: {length: n}
---
launcher: first
args:
  n: {min: 1, max: 100}
  data: {length: n}
---
launcher: fill<short>
args:
  n: {min: 1, max: 100}
  data: {length: n, role: out}
