// Runs each of KERNELS on the file "operands", and writes all their outputs to the file "results".

#include <cstdio>
#include <cstdlib>
#include <vector>

static void need(bool ok, const char *what) {
  if (!ok) {
    fprintf(stderr, "cannot %s (CUDA says: %s)\n", what, cudaGetErrorString(cudaGetLastError()));
    exit(1);
  }
}

int main() {
  struct {
    void (*run)(const u64 *, u64 *);
    size_t operations;
  } kernels[] = {KERNELS};
  std::vector<u64> words((BF16X2 + 1) * 4 * ROWS);
  FILE *operands = fopen("operands", "rb"), *results = fopen("results", "wb");
  need(operands && results, "open the files");
  need(fread(words.data(), 8, words.size(), operands) == words.size(), "read the operands");
  u64 *in, *out;
  need(!cudaMalloc(&in, 8 * words.size()), "allocate");
  need(!cudaMemcpy(in, words.data(), 8 * words.size(), cudaMemcpyHostToDevice), "copy");
  for (auto kernel : kernels) {
    words.resize(kernel.operations * ROWS);
    need(!cudaMalloc(&out, 8 * words.size()), "allocate");
    kernel.run<<<ROWS / BLOCK, BLOCK>>>(in, out);
    need(!cudaPeekAtLastError(), "launch a kernel");
    need(!cudaMemcpy(words.data(), out, 8 * words.size(), cudaMemcpyDeviceToHost), "run a kernel");
    need(fwrite(words.data(), 8, words.size(), results) == words.size(), "write the results");
    cudaFree(out);
  }
  need(!fclose(results), "write the results");
}
