// Package outputs has only tests. They run small kernels that use barriers, warp operations,
// atomics, maths and CUDA's libraries, and compare the outputs with what Go computes.
package outputs
