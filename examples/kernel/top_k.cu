// Keeps the k greatest scores of each row, by insertion into an array in local memory.
// Bug: out-of-bounds. The insertion pushes the loser into a spare slot, which the largest k lacks.
// -DFIXED corrects it.

constexpr int MAX_K = 8;

__global__ void top_k(const float *scores, float *top, int rows, int cols, int k) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows)
    return;
#ifdef FIXED
  float best[MAX_K + 1];
#else
  float best[MAX_K];
#endif
  for (int i = 0; i < k; i++)
    best[i] = -INFINITY;
  for (int col = 0; col < cols; col++) {
    float score = scores[row * cols + col];
    int slot = k;
    for (; slot > 0 && best[slot - 1] < score; slot--)
      best[slot] = best[slot - 1]; // reported here
    if (slot < k)
      best[slot] = score;
  }
  for (int i = 0; i < k; i++)
    top[row * k + i] = best[i];
}
