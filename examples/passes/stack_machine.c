// Mixed: interprets the bytecode of a stack machine.
#include <stdio.h>

enum { PUSH, LOAD, STORE, ADD, MULTIPLY, LESS, JUMP_IF, PRINT, HALT };

typedef struct {
  long stack[16], variable[4];
  int depth, next;
} Machine;

static void push(Machine *m, long value) { m->stack[m->depth++] = value; }
static long pop(Machine *m) { return m->stack[--m->depth]; }

static long apply(int operation, long left, long right) {
  return operation == ADD ? left + right : operation == MULTIPLY ? left * right : left < right;
}

static int run(Machine *m, const int *code) {
  for (int steps = 1;; steps++) {
    int operation = code[m->next++];
    switch (operation) {
    case PUSH:
      push(m, code[m->next++]);
      break;
    case LOAD:
      push(m, m->variable[code[m->next++]]);
      break;
    case STORE:
      m->variable[code[m->next++]] = pop(m);
      break;
    case JUMP_IF:
      m->next = pop(m) ? code[m->next] : m->next + 1;
      break;
    case PRINT:
      printf("%ld\n", pop(m));
      break;
    case HALT:
      return steps;
    default: {
      long right = pop(m);
      push(m, apply(operation, pop(m), right));
    }
    }
  }
}

int main(void) {
  static const int factorials[] = {
      PUSH, 1, STORE, 1,                               // product = 1
      LOAD, 0, PUSH,  1,  ADD,      STORE,   0,        // do n = n + 1
      LOAD, 1, LOAD,  0,  MULTIPLY, STORE,   1,        // product = product * n
      LOAD, 1, PRINT,                                  // print product
      LOAD, 0, PUSH,  12, LESS,     JUMP_IF, 4, HALT}; // while n < 12
  Machine machine = {0};
  printf("%d steps\n", run(&machine, factorials));
  return 0;
}
