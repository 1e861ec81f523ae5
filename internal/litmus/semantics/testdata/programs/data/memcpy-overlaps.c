// Undefined: the two ranges of a memcpy overlap
#include <string.h>
int main(void) {
  char text[] = "abcde";
  memcpy(text + 1, text, 4);
}
