args: {n: 256, a: {length: n}, b: {length: n}, sum: {length: n, role: out}}
block: 256
grid: 1
