kernel: bucketize
args:
  n: {min: 1, max: 256}
  buckets: {min: 1, max: 100}
  values: {length: n, min: 0, max: 1}
  bucket_of: {length: n, role: out}
block: 64
grid: ceil_div(n, blockDim.x)
