# Bug: out-of-bounds. Every access has a mask but the one of the bias.
import os

import triton
import triton.language as tl

FIXED = tl.constexpr("FIXED" in os.environ)


@triton.jit
def unmasked_bias(x, bias, columns, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    row = x + tl.program_id(0) * columns
    if FIXED:
        shift = tl.load(bias + at, mask=at < columns)
    else:
        shift = tl.load(bias + at)  # reported here
    tl.store(row + at, tl.load(row + at, mask=at < columns) + shift, mask=at < columns)
