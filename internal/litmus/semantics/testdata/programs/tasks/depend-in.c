// Two tasks that only have depend(in) are not ordered.
// Race: plain write of
int main(void) {
  int x = 0;
#pragma omp parallel master
  {
    for (int i = 0; i < 2; i++) {
#pragma omp task depend(in : x)
      x = i;
    }
  }
}
