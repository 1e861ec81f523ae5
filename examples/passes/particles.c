// Memory: bounces particles in a box, with small structs as values.
#include <stdio.h>

typedef struct {
  int x, y, z;
} Vector;

typedef struct {
  Vector position, velocity;
} Particle;

static Vector add(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y, a.z + b.z}; }

static void reflect(int *position, int *velocity) {
  if (*position >= 0 && *position <= 1000)
    return;
  *position = *position < 0 ? -*position : 2000 - *position;
  *velocity = -*velocity * 9 / 10;
}

static Particle advance(Particle p) {
  const Vector gravity = {0, 0, -2};
  p.velocity = add(p.velocity, gravity);
  p.position = add(p.position, p.velocity);
  reflect(&p.position.x, &p.velocity.x);
  reflect(&p.position.y, &p.velocity.y);
  reflect(&p.position.z, &p.velocity.z);
  return p;
}

int main(void) {
  Particle cloud[16];
  for (int i = 0; i < 16; i++)
    cloud[i] = (Particle){{60 * i, 500, 900 - 20 * i}, {i - 8, 3 * i % 11, 0}};
  for (int tick = 0; tick < 300; tick++)
    for (int i = 0; i < 16; i++)
      cloud[i] = advance(cloud[i]);
  Vector sum = {0, 0, 0};
  for (int i = 0; i < 16; i++)
    sum = add(sum, cloud[i].position);
  printf("centre at %d %d %d\n", sum.x / 16, sum.y / 16, sum.z / 16);
  return 0;
}
