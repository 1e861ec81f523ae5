// Loops: blurs a small image with a 3 by 3 kernel, and finds its edges.
#include <stdio.h>

enum { WIDTH = 24, HEIGHT = 16 };
typedef unsigned char Image[HEIGHT][WIDTH];

static const int blur[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 1}};
static const int edges[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};

static void convolve(Image to, Image from, const int kernel[3][3], int divisor) {
  for (int y = 1; y < HEIGHT - 1; y++)
    for (int x = 1; x < WIDTH - 1; x++) {
      int sum = 0;
      for (int dy = 0; dy < 3; dy++)
        for (int dx = 0; dx < 3; dx++)
          sum += kernel[dy][dx] * from[y + dy - 1][x + dx - 1];
      sum = (sum < 0 ? -sum : sum) / divisor;
      to[y][x] = sum > 255 ? 255 : sum;
    }
}

int main(void) {
  static Image source, soft, outline;
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++)
      source[y][x] = (x - 12) * (x - 12) + (y - 8) * (y - 8) < 36 ? 220 : 20;
  convolve(soft, source, blur, 16);
  convolve(outline, soft, edges, 2);
  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++)
      putchar(" .+#"[outline[y][x] / 64]);
    putchar('\n');
  }
  return 0;
}
