// Mixed: sorts one array by insertion, by heap and by partition.
#include <stdio.h>
#include <string.h>

enum { COUNT = 200 };
static long comparisons;

static int less(int a, int b) {
  comparisons++;
  return a < b;
}

static void swap(int *a, int *b) {
  int held = *a;
  *a = *b;
  *b = held;
}

static void insertion_sort(int *a, int count) {
  for (int i = 1; i < count; i++)
    for (int j = i; j > 0 && less(a[j], a[j - 1]); j--)
      swap(&a[j], &a[j - 1]);
}

static void sink(int *a, int at, int count) {
  for (int child; (child = 2 * at + 1) < count; at = child) {
    child += child + 1 < count && less(a[child], a[child + 1]);
    if (!less(a[at], a[child]))
      return;
    swap(&a[at], &a[child]);
  }
}

static void heap_sort(int *a, int count) {
  for (int at = count / 2; at-- > 0;)
    sink(a, at, count);
  while (--count > 0) {
    swap(&a[0], &a[count]);
    sink(a, 0, count);
  }
}

static void quick_sort(int *a, int count) {
  if (count < 8) {
    insertion_sort(a, count);
    return;
  }
  int low = 0;
  for (int i = 0; i < count - 1; i++)
    if (less(a[i], a[count - 1]))
      swap(&a[i], &a[low++]);
  swap(&a[low], &a[count - 1]);
  quick_sort(a, low);
  quick_sort(a + low + 1, count - low - 1);
}

static void try_sort(const char *name, void (*sort)(int *, int), const int *original) {
  int a[COUNT];
  memcpy(a, original, sizeof a);
  comparisons = 0;
  sort(a, COUNT);
  printf("%s: median %d after %ld comparisons\n", name, a[COUNT / 2], comparisons);
}

int main(void) {
  int values[COUNT];
  for (unsigned i = 0, state = 1; i < COUNT; i++)
    values[i] = (state = state * 1103515245 + 12345) >> 20;
  try_sort("insertion", insertion_sort, values);
  try_sort("heap", heap_sort, values);
  try_sort("quick", quick_sort, values);
  return 0;
}
