// Few threads combine their copies by atomics, so two variables may each have an order of their own.
// Team: 2
// Outcomes: (0) (1) (10) (11)
int omp_get_thread_num(void);
int main(void) {
  float a = 1e9f, b = 1e9f;
#pragma omp parallel reduction(+ : a, b)
  a = b = omp_get_thread_num() ? -1e9f : 1;
  return 10 * a + b;
}
