# Bug: data-race. All the programs add to one total, with a load and a store.
import os

import triton
import triton.language as tl

FIXED = tl.constexpr("FIXED" in os.environ)


@triton.jit
def lost_update(x, total, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    part = tl.sum(tl.load(x + at, mask=at < n, other=0))
    if FIXED:
        tl.atomic_add(total, part)
    else:
        tl.store(total, tl.load(total) + part)  # reported here
