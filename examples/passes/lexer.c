// Branches: cuts source text into tokens with a state machine.
#include <stdio.h>

typedef enum { START, NAME, NUMBER, STRING, ESCAPE, SLASH, COMMENT, STATES } State;

static int is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static State begin(char c) {
  if (is_letter(c))
    return NAME;
  if (c >= '0' && c <= '9')
    return NUMBER;
  return c == '"' ? STRING : c == '/' ? SLASH : START;
}

static State next(State state, char c) {
  switch (state) {
  case NAME:
    return begin(c) == NUMBER ? NAME : begin(c);
  case NUMBER:
    return c == '.' ? NUMBER : begin(c);
  case STRING:
    return c == '\\' ? ESCAPE : c == '"' ? START : STRING;
  case ESCAPE:
    return STRING;
  case SLASH:
    return c == '/' ? COMMENT : begin(c);
  case COMMENT:
    return c == '\n' ? START : COMMENT;
  default:
    return begin(c);
  }
}

int main(void) {
  int entered[STATES] = {0};
  State state = START;
  for (const char *c = "x1 = 3.5 / y_2; // half\nputs(\"a \\\"b\\\"\", 42);"; *c; c++) {
    State following = next(state, *c);
    if (following != state && state != ESCAPE)
      entered[following]++;
    state = following;
  }
  printf("%d names, %d numbers, %d strings, %d comments\n", entered[NAME], entered[NUMBER],
         entered[STRING], entered[COMMENT]);
  return 0;
}
