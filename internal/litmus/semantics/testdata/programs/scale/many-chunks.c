// Unsupported: only one way to share them out was tried
int a[100];
int main(void) {
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < 100; i++)
    a[i] = i;
}
