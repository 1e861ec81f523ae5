// Calls: maps, filters and folds through function pointers.
#include <stdio.h>

typedef int Unary(int);
typedef int Binary(int, int);

static int square(int n) { return n * n; }
static int last_digits(int n) { return n % 100; }
static int is_odd(int n) { return n % 2; }
static int is_large(int n) { return n > 40; }
static int plus(int a, int b) { return a + b; }
static int greater(int a, int b) { return a > b ? a : b; }

static void map(int *values, int count, Unary *change) {
  for (int i = 0; i < count; i++)
    values[i] = change(values[i]);
}

static int filter(int *values, int count, Unary *wanted) {
  int kept = 0;
  for (int i = 0; i < count; i++)
    if (wanted(values[i]))
      values[kept++] = values[i];
  return kept;
}

static int fold(const int *values, int count, Binary *combine, int result) {
  for (int i = 0; i < count; i++)
    result = combine(result, values[i]);
  return result;
}

static const struct {
  const char *name;
  Binary *combine;
} summaries[] = {{"sum", plus}, {"greatest", greater}};

int main(void) {
  int values[50], count = 50;
  for (int i = 0; i < count; i++)
    values[i] = i + 1;
  map(values, count, square);
  count = filter(values, count, is_odd);
  map(values, count, last_digits);
  count = filter(values, count, is_large);
  for (int i = 0; i < 2; i++)
    printf("%s: %d\n", summaries[i].name, fold(values, count, summaries[i].combine, 0));
  return 0;
}
