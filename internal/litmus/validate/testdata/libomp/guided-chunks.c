// Chunks of several sizes. Each digit is the thread that ran an iteration, from 1.
// Team: 2
int omp_get_thread_num(void);
int main(void) {
  int owners[8], digits = 0;
#pragma omp parallel for schedule(guided, 3)
  for (int i = 0; i < 8; i++)
    owners[i] = omp_get_thread_num() + 1;
#pragma clang loop vectorize(disable)
  for (int i = 0; i < 8; i++)
    digits = 10 * digits + owners[i];
  return digits;
}
