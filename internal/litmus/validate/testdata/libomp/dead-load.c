// In LLVM IR, a load may race if nothing uses its value.
// Team: 2
// Outcomes: (1)
int omp_get_thread_num(void);
int main(void) {
  volatile int shared = 0;
#pragma omp parallel
  if (omp_get_thread_num() == 0)
    shared = 1;
  else
    (void)shared;
  return shared;
}
