# Bug: output-mismatch. The loop leaves out a last tile that is not whole, so the result depends on the configuration.
import os

import triton
import triton.language as tl

FIXED = tl.constexpr("FIXED" in os.environ)


@triton.autotune([triton.Config({"DEPTH": depth}, num_warps=2) for depth in (16, 32)], key=["k"])
@triton.jit
def dropped_depth(a, b, c, k, DEPTH: tl.constexpr):
    side = tl.arange(0, 32)
    sums = tl.zeros((32, 32), tl.float32)
    for tile in range(tl.cdiv(k, DEPTH) if FIXED else k // DEPTH):
        at = tile * DEPTH + tl.arange(0, DEPTH)
        left = tl.load(a + side[:, None] * k + at[None, :], mask=at[None, :] < k, other=0)
        right = tl.load(b + at[:, None] * 32 + side[None, :], mask=at[:, None] < k, other=0)
        sums += tl.dot(left, right)
    tl.store(c + side[:, None] * 32 + side[None, :], sums)
