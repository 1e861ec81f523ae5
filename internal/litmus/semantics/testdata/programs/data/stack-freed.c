// Undefined: is freed, but is not on the heap
#include <stdlib.h>
int main(void) {
  int local, *pointer = &local;
  free(pointer);
}
