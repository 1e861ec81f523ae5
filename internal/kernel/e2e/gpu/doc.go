// Package gpu has only tests. They check the PTX that irsift generates, and run the real harness
// and the host's side of it on the emulated GPU of package cudatest.
package gpu
