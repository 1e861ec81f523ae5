// A function returns while its task may still be writing its variable.
// Race: plain write of
void start(void) {
  int local;
#pragma omp task shared(local)
  local = 1;
}
int main(void) {
#pragma omp parallel master
  start();
}
