// Mixed: places queens on a board by backtracking.
#include <stdbool.h>
#include <stdio.h>

enum { LARGEST = 8 };
typedef struct {
  int size, solutions;
  int column[LARGEST], first[LARGEST];
} Board;

static bool is_safe(const Board *board, int row, int column) {
  for (int above = 0; above < row; above++) {
    int across = board->column[above] - column;
    if (across == 0 || across == row - above || across == above - row)
      return false;
  }
  return true;
}

static void place(Board *board, int row) {
  if (row == board->size) {
    if (board->solutions++ == 0)
      for (int i = 0; i < LARGEST; i++)
        board->first[i] = board->column[i];
    return;
  }
  for (int column = 0; column < board->size; column++)
    if (is_safe(board, row, column)) {
      board->column[row] = column;
      place(board, row + 1);
    }
}

int main(void) {
  for (int size = 3; size <= LARGEST; size++) {
    Board board = {.size = size};
    place(&board, 0);
    printf("%d queens, %d ways", size, board.solutions);
    for (int row = 0; board.solutions && row < size; row++)
      printf(" %c%d", 'a' + board.first[row], row + 1);
    putchar('\n');
  }
  return 0;
}
