// One race is found among a hundred thousand accesses.
// Race: plain read of @a[50000]
int a[100001];
int main(void) {
#pragma omp parallel for
  for (int i = 0; i < 100000; i++)
    a[i] = a[i + 1];
}
