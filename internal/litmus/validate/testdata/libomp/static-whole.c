// One chunk each. Each digit is the thread that ran an iteration, from 1.
// Team: 3
// Outcomes: (1112233)
int omp_get_thread_num(void);
int main(void) {
  int owners[7], digits = 0;
#pragma omp parallel for schedule(static)
  for (int i = 0; i < 7; i++)
    owners[i] = omp_get_thread_num() + 1;
#pragma clang loop vectorize(disable)
  for (int i = 0; i < 7; i++)
    digits = 10 * digits + owners[i];
  return digits;
}
