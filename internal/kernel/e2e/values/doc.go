// Package values has only tests. They run each PTX instruction and CUDA function on thousands of
// operands, and compare the results with exact arithmetic and with those recorded on a real GPU.
package values
