// Loops: multiplies and transposes small matrices, then prints a checksum.
#include <stdio.h>

enum { N = 12 };
typedef struct {
  int cell[N][N];
} Matrix;

static void fill(Matrix *m, int seed) {
  for (int row = 0; row < N; row++)
    for (int column = 0; column < N; column++)
      m->cell[row][column] = (seed * (row + 1) + 7 * column) % 11 - 5;
}

static void multiply(Matrix *product, const Matrix *a, const Matrix *b) {
  for (int row = 0; row < N; row++)
    for (int column = 0; column < N; column++) {
      int sum = 0;
      for (int k = 0; k < N; k++)
        sum += a->cell[row][k] * b->cell[k][column];
      product->cell[row][column] = sum;
    }
}

static void transpose(Matrix *m) {
  for (int row = 0; row < N; row++)
    for (int column = 0; column < row; column++) {
      int below = m->cell[row][column];
      m->cell[row][column] = m->cell[column][row];
      m->cell[column][row] = below;
    }
}

static unsigned checksum(const Matrix *m) {
  unsigned sum = 0;
  for (int row = 0; row < N; row++)
    for (int column = 0; column < N; column++)
      sum = sum * 31 + (unsigned)m->cell[row][column];
  return sum;
}

int main(void) {
  Matrix a, b, product;
  fill(&a, 3);
  fill(&b, 8);
  multiply(&product, &a, &b);
  transpose(&product);
  printf("%u\n", checksum(&product));
  return 0;
}
