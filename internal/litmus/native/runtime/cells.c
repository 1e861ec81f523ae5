// Places the memory that the threads will share, and remembers it so that they can preload it.

#include "runtime.h"

enum { MAX_CELLS = 8192 };

static _Alignas(LINE) char arena[1 << 20];
static size_t arena_used;
static const void *cells[MAX_CELLS];
static int cell_count;

static void forget_cells(void) {
  arena_used = 0;
  cell_count = 0;
}

void irsift_cell(const void *address) {
  if (cell_count < MAX_CELLS)
    cells[cell_count++] = address;
}

// Makes loads of the cells fast while stores to them are slow, which is when they are reordered.
static void preload(int first, int end) {
  for (int i = first; i < end; i++)
    __builtin_prefetch(cells[i]);
}

// Gives each cell its own cache line. With two on one line, their stores would
// become visible together.
void *irsift_malloc(size_t size) {
  if (omp_get_level() > 0 || size >= sizeof arena - arena_used)
    return malloc(size);
  char *cell = memset(arena + arena_used, 0, size);
  arena_used += (size / LINE + 1) * LINE;
  irsift_cell(cell);
  return cell;
}

void irsift_free(void *address) {
  if ((uintptr_t)address - (uintptr_t)arena >= sizeof arena)
    free(address);
}
