// Mixed: finds the shortest way through a maze, breadth first.
#include <stdio.h>
#include <string.h>

enum { ROWS = 7, COLUMNS = 15 };
typedef struct {
  int row, column;
} Place;

static char maze[ROWS][COLUMNS + 1] = {"S..#......#....", ".#.#.####.#.##.", ".#...#....#..#.",
                                       ".#####.#####.#.", "...#...#...#.#.", "##.#.###.#...#.",
                                       "...#.....#.#..E"};

static int is_open(Place p) {
  return p.row >= 0 && p.row < ROWS && p.column >= 0 && p.column < COLUMNS &&
         maze[p.row][p.column] != '#';
}

static Place neighbour(Place p, int direction) {
  p.row += (direction == 0) - (direction == 2);
  p.column += (direction == 1) - (direction == 3);
  return p;
}

static int solve(void) {
  Place queue[ROWS * COLUMNS] = {{0, 0}};
  signed char came_by[ROWS][COLUMNS];
  memset(came_by, -1, sizeof came_by);
  came_by[0][0] = 0;
  for (int head = 0, tail = 1; head < tail; head++) {
    Place here = queue[head];
    if (maze[here.row][here.column] == 'E') {
      int length = 0;
      for (; here.row || here.column; length++) {
        maze[here.row][here.column] = '*';
        here = neighbour(here, came_by[here.row][here.column] ^ 2);
      }
      return length;
    }
    for (int direction = 0; direction < 4; direction++) {
      Place next = neighbour(here, direction);
      if (is_open(next) && came_by[next.row][next.column] < 0) {
        came_by[next.row][next.column] = direction;
        queue[tail++] = next;
      }
    }
  }
  return -1;
}

int main(void) {
  printf("%d steps\n", solve());
  for (int row = 0; row < ROWS; row++)
    puts(maze[row]);
  return 0;
}
