// Mixed: compresses text with back references, and expands it again.
#include <stdio.h>
#include <string.h>

enum { WINDOW = 255, SHORTEST = 3, LONGEST = 127, REFERENCE = 128 };

typedef struct {
  int distance, length;
} Match;

static Match longest_match(const char *text, int at, int size) {
  Match best = {0, 0};
  for (int distance = 1; distance <= at && distance <= WINDOW; distance++) {
    int length = 0;
    while (length < LONGEST && at + length < size &&
           text[at + length] == text[at + length - distance])
      length++;
    if (length > best.length)
      best = (Match){distance, length};
  }
  return best;
}

static int pack(unsigned char *packed, const char *text, int size) {
  int written = 0;
  for (int at = 0; at < size;) {
    Match match = longest_match(text, at, size);
    if (match.length < SHORTEST) {
      packed[written++] = text[at++];
      continue;
    }
    packed[written++] = REFERENCE | match.length;
    packed[written++] = match.distance;
    at += match.length;
  }
  return written;
}

static void unpack(char *text, const unsigned char *packed, int size) {
  for (const unsigned char *end = packed + size; packed < end; packed++) {
    if (*packed < REFERENCE) {
      *text++ = *packed;
      continue;
    }
    for (int left = *packed++ & LONGEST; left > 0; left--, text++)
      *text = text[-*packed];
  }
  *text = '\0';
}

int main(void) {
  const char text[] =
      "load, add, store; load, add, add, store; load, load, add, store, store; return";
  unsigned char packed[sizeof text];
  char restored[sizeof text];
  int size = pack(packed, text, sizeof text - 1);
  unpack(restored, packed, size);
  printf("%zu bytes became %d, and came back %s\n", strlen(text), size,
         strcmp(text, restored) ? "changed" : "whole");
  return 0;
}
