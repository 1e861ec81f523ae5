// Loops: lets heat spread along a rod, in floating point.
#include <stdio.h>

enum { CELLS = 64, STEPS = 200 };

static void step(float *restrict next, const float *restrict now, int cells, float rate) {
  for (int i = 1; i < cells - 1; i++)
    next[i] = now[i] + rate * (now[i - 1] - 2 * now[i] + now[i + 1]);
  next[0] = next[1];
  next[cells - 1] = next[cells - 2];
}

static float energy(const float *rod, int cells) {
  float sum = 0;
  for (int i = 0; i < cells; i++)
    sum += rod[i];
  return sum;
}

int main(void) {
  float even[CELLS], odd[CELLS];
  for (int i = 0; i < CELLS; i++)
    even[i] = i >= 24 && i < 32 ? 100 : 0;
  for (int time = 0; time < STEPS; time += 2) {
    step(odd, even, CELLS, 0.25f);
    step(even, odd, CELLS, 0.25f);
    if (time % 50 == 0)
      printf("%3d: %.1f in the middle, %.0f in all\n", time, even[28], energy(even, CELLS));
  }
  return 0;
}
