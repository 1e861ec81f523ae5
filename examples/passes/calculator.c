// Calls: evaluates integer expressions by recursive descent.
#include <stdio.h>

typedef struct {
  const char *next;
  int failed;
} Parser;

static long sum(Parser *p);

static char peek(Parser *p) {
  while (*p->next == ' ')
    p->next++;
  return *p->next;
}

static int accept(Parser *p, char wanted) {
  if (peek(p) != wanted)
    return 0;
  p->next++;
  return 1;
}

static int is_digit(char c) { return c >= '0' && c <= '9'; }

static long operand(Parser *p) {
  long value = 0;
  if (accept(p, '-'))
    return -operand(p);
  if (accept(p, '(')) {
    value = sum(p);
    p->failed |= !accept(p, ')');
    return value;
  }
  p->failed |= !is_digit(peek(p));
  while (is_digit(*p->next))
    value = 10 * value + (*p->next++ - '0');
  return value;
}

static long product(Parser *p) {
  long value = operand(p);
  for (;;) {
    char symbol = peek(p);
    if (symbol != '*' && symbol != '/' && symbol != '%')
      return value;
    p->next++;
    long right = operand(p);
    if (symbol != '*' && right == 0) {
      p->failed = 1;
      return 0;
    }
    switch (symbol) {
    case '*':
      value *= right;
      break;
    case '/':
      value /= right;
      break;
    default:
      value %= right;
    }
  }
}

static long sum(Parser *p) {
  long value = product(p);
  for (;;) {
    if (accept(p, '+'))
      value += product(p);
    else if (accept(p, '-'))
      value -= product(p);
    else
      return value;
  }
}

int main(void) {
  const char *lines[] = {"1 + 2 * 3", "(4 - 9) * -(17 % 5)", "100 / (3 - 3)", "2 +"};
  for (unsigned i = 0; i < sizeof lines / sizeof *lines; i++) {
    Parser p = {lines[i], 0};
    long value = sum(&p);
    if (p.failed || peek(&p))
      printf("%s: error\n", lines[i]);
    else
      printf("%s = %ld\n", lines[i], value);
  }
  return 0;
}
