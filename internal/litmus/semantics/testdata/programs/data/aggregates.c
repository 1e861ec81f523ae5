// Constants, copies, and arguments that are passed by value or in a vector.
// Prints: "two 7 1 9 aabcd 3.0"
#include <stdio.h>
#include <string.h>
struct __attribute__((packed)) Big {
  char tag;
  const char *name;
  long numbers[4];
} table[] = {{1, "one", {0}}, {2, "two", {1, 7}}};
long change(struct Big own) { return own.numbers[0] = 9; }
float _Complex twice(float _Complex z) { return z + z; }
int main(void) {
  struct Big copy = table[1];
  long changed = change(copy);
  char text[] = "abcde";
  memmove(text + 1, text, 4);
  float _Complex z = twice(1.5f);
  printf("%s %ld %ld %ld %s %.1f\n", copy.name, copy.numbers[1], copy.numbers[0], changed, text, __real__ z);
}
