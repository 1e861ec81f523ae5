// Race: plain write of @bytes[2]
#include <omp.h>
#include <string.h>
char bytes[8];
int main(void) {
#pragma omp parallel
  memset(bytes + 2 * omp_get_thread_num(), 1, 3);
}
