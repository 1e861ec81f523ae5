// Branches: decodes UTF-8, and refuses every malformed sequence.
#include <stdio.h>

enum { STRAY = -1, CUT_SHORT = -2, OVERLONG = -3, NO_CHARACTER = -4 };

static long decode(const unsigned char **text) {
  unsigned lead = *(*text)++;
  int following;
  long least;
  if (lead < 0x80) {
    return lead;
  } else if (lead >= 0xC0 && lead < 0xE0) {
    following = 1, least = 0x80;
  } else if (lead >= 0xE0 && lead < 0xF0) {
    following = 2, least = 0x800;
  } else if (lead >= 0xF0 && lead < 0xF8) {
    following = 3, least = 0x10000;
  } else {
    return STRAY;
  }
  long point = lead & (0x3F >> following);
  while (following--) {
    if ((**text & 0xC0) != 0x80)
      return CUT_SHORT;
    point = point << 6 | (*(*text)++ & 0x3F);
  }
  if (point < least)
    return OVERLONG;
  if (point > 0x10FFFF || (point >= 0xD800 && point <= 0xDFFF))
    return NO_CHARACTER;
  return point;
}

int main(void) {
  const unsigned char *text =
      (const unsigned char *)"z\xC3\xA9\xE2\x82\xAC\xF0\x9F\x98\x80\x80\xC0\xAF\xED\xA0\x80\xE2!";
  while (*text) {
    long point = decode(&text);
    if (point >= 0)
      printf("U+%04lX\n", point);
    else if (point == STRAY || point == CUT_SHORT)
      puts("broken");
    else
      puts(point == OVERLONG ? "overlong" : "no character");
  }
  return 0;
}
