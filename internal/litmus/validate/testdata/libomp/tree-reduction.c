// More than four threads combine their copies in a tree. Under a lock, some orders would lose the small parts.
// Team: 6
// Outcomes: (11)
int omp_get_thread_num(void);
int main(void) {
  static const float parts[] = {1e9f, -1e9f, 1e9f, -1e9f, 2, 8};
  float sum = 1;
#pragma omp parallel reduction(+ : sum)
  sum += parts[omp_get_thread_num()];
  return sum;
}
