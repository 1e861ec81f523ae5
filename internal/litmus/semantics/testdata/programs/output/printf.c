// Each flag, length and conversion is glibc's.
// Prints: what it does natively
#include <math.h>
#include <stdio.h>
int main(void) {
  printf("%d|%5d|%-5d|%05d|%+d|% d|%.3d|%.0d|%*d|%%\n", -1, 2, 3, -4, 5, 6, 7, 0, -3, 8);
  printf("%u %lu %lld %hhd %hu %zu %x %#X %#o %08.3x\n", -1, -1L, 1LL << 63, 200, 70000, sizeof(int), 255, 255, 8, 10);
  printf("%c|%3c|%s|%6s|%-6.2s|%.*s\n", 'a', 'b', "text", "text", "text", 1, "text");
  double reals[] = {0, -0.0, 0.5, 2.5, -1e-5, 99999.95, 123456789, 1e100, INFINITY};
  for (int i = 0; i < 9; i++) {
    double x = reals[i];
    printf("%f %.0f %#.0f %+010.2f %e %.0E %g %.3G %#g %.0g\n", x, x, x, x, x, x, x, x, x, x);
  }
  char text[4];
  int length = snprintf(text, sizeof text, "%Lf", 1.5L);
  printf("%d\n", length);
  puts(text);
  putchar('!');
  fputs("end", stdout);
  fprintf(stderr, "%p is no part of the outcome", (void *)text);
}
