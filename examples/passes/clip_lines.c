// Branches: clips lines to a window.
#include <stdbool.h>
#include <stdio.h>

enum { LEFT = 1, RIGHT = 2, BELOW = 4, ABOVE = 8 };
enum { WIDTH = 640, HEIGHT = 480 };

static int outside(int x, int y) {
  int sides = x < 0 ? LEFT : x > WIDTH ? RIGHT : 0;
  if (y < 0)
    sides |= BELOW;
  else if (y > HEIGHT)
    sides |= ABOVE;
  return sides;
}

// Moves the first point along the line, to the edge on one side.
static void pull_in(int *x, int *y, int to_x, int to_y, int sides) {
  if (sides & (LEFT | RIGHT)) {
    int edge = sides & LEFT ? 0 : WIDTH;
    *y += (to_y - *y) * (edge - *x) / (to_x - *x);
    *x = edge;
  } else {
    int edge = sides & BELOW ? 0 : HEIGHT;
    *x += (to_x - *x) * (edge - *y) / (to_y - *y);
    *y = edge;
  }
}

static bool clip(int *x0, int *y0, int *x1, int *y1) {
  for (;;) {
    int first = outside(*x0, *y0), second = outside(*x1, *y1);
    if (!first && !second)
      return true;
    if (first & second)
      return false;
    if (first)
      pull_in(x0, y0, *x1, *y1, first);
    else
      pull_in(x1, y1, *x0, *y0, second);
  }
}

int main(void) {
  for (int i = 0; i < 8; i++) {
    int x0 = 190 * i - 400, y0 = 700 - 130 * i, x1 = 900 - 45 * i, y1 = 37 * i * i % 800 - 100;
    if (clip(&x0, &y0, &x1, &y1))
      printf("%d,%d to %d,%d\n", x0, y0, x1, y1);
    else
      puts("hidden");
  }
  return 0;
}
