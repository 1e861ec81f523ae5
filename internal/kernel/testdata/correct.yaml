kernel: unwritten_then_dropped
args:
  n: {min: 1, max: blockDim.x}
  in: {length: n}
  out: {length: blockDim.x, role: out}
block: [32, 64]
grid: 1
---
kernel: unwritten_then_overwritten
args:
  in: {length: blockDim.x}
  out: {length: blockDim.x, role: out}
block: [32, 64]
grid: 1
---
kernel: unwritten_then_masked
args:
  in: {length: blockDim.x}
  out: {length: blockDim.x, role: out}
block: [32, 64]
grid: 1
---
kernel: struct_padding
args:
  in: {length: blockDim.x}
  out: {length: blockDim.x, role: out}
block: [32, 64]
grid: 1
---
kernel: adjacent_bytes
args:
  in: {length: blockDim.x}
  out: {length: gridDim.x * blockDim.x, role: out}
block: [3, 33]
grid: {min: 1, max: 4}
---
kernel: last_block_done
args:
  in: {length: blockDim.x}
  copy: {length: gridDim.x * blockDim.x, role: out}
  out: {length: blockDim.x, role: out}
block: [32, 64]
grid: {min: 1, max: 4}
---
kernel: global_lock
args:
  in: {length: blockDim.x}
block: [32, 64]
grid: {min: 1, max: 4}
---
kernel: shared_lock
args:
  in: {length: blockDim.x}
  out: {length: blockDim.x, role: out}
block: [32, 64]
grid: 1
---
kernel: cas_loop
args:
  in: {length: blockDim.x}
block: [32, 64]
grid: {min: 1, max: 4}
---
kernel: warp_hands_over
args:
  in: {length: blockDim.x}
  out: {length: blockDim.x, role: out}
block: [32, 64]
grid: 1
---
kernel: exited_at_barrier
args:
  n: {min: 1, max: blockDim.x}
  in: {length: n}
  out: {length: n, role: out}
block: [32, 64]
grid: 1
---
kernel: absent_lane_discarded
args:
  n: {min: 1, max: blockDim.x}
  in: {length: n}
  out: {length: n, role: out}
block: [32, 64]
grid: 1
---
kernel: absent_lane_in_unused_sums
args:
  in: {length: blockDim.x}
  out: {length: 1, role: out}
block: [32, 64]
grid: 1
---
kernel: one_mask_at_two_sites
args:
  in: {length: blockDim.x}
  out: {length: blockDim.x, role: out}
block: [32, 64]
grid: 1
---
kernel: hashed_index
args:
  in: {length: blockDim.x}
  out: {length: blockDim.x, role: out}
block: [32, 64]
grid: 1
---
kernel: pointer_outside_and_back
args:
  in: {length: blockDim.x}
  out: {length: blockDim.x, role: out}
block: [32, 64]
grid: 1
---
kernel: recursion
args:
  in: {length: blockDim.x}
  out: {length: blockDim.x, role: out}
block: [32, 64]
grid: 1
---
kernel: large_frames
args:
  depth: {min: 0, max: 31}
  in: {length: 48, min: -100, max: 100}
  out: {length: 2, role: out}
block: 2
grid: 1
---
kernel: long_loops
args:
  n: [1, 2, 3, 4, 880]
  in: {length: 256}
  out: {length: 256, role: out}
block: 256
grid: 1
---
kernel: barrier_of_33
args:
  in: {length: 33}
  out: {length: gridDim.x * 33, role: out}
block: 33
grid: {min: 1, max: 4}
---
kernel: function_pointers
args:
  in: {length: blockDim.x}
  out: {length: blockDim.x, role: out}
block: [32, 64]
grid: 1
---
kernel: no_arguments
block: [32, 64]
grid: {min: 1, max: 4}
