// expect:
#include <stdio.h>
int main(void) {
  #pragma omp task if(0) untied
  {
  }
}
