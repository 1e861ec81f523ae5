// Memory: builds, reverses, filters and merges linked lists.
#include <stdio.h>
#include <stdlib.h>

typedef struct Node {
  int key;
  struct Node *next;
} Node;

static Node *multiples(int step, int count) {
  Node *head = NULL;
  for (int i = 1; i <= count; i++) {
    Node *node = malloc(sizeof *node);
    if (!node)
      exit(1);
    *node = (Node){i * step, head};
    head = node;
  }
  return head;
}

static Node *reverse(Node *list) {
  Node *reversed = NULL;
  while (list) {
    Node *rest = list->next;
    list->next = reversed;
    reversed = list;
    list = rest;
  }
  return reversed;
}

static Node *merge(Node *a, Node *b) {
  Node first, *last = &first;
  while (a && b) {
    Node **lower = a->key <= b->key ? &a : &b;
    last = last->next = *lower;
    *lower = last->next;
  }
  last->next = a ? a : b;
  return first.next;
}

static void drop_repeats(Node *list) {
  while (list && list->next) {
    Node *next = list->next;
    if (next->key == list->key) {
      list->next = next->next;
      free(next);
    } else {
      list = next;
    }
  }
}

int main(void) {
  Node *list = merge(reverse(multiples(3, 12)), reverse(multiples(4, 9)));
  drop_repeats(list);
  while (list) {
    Node *next = list->next;
    printf("%d%c", list->key, next ? ' ' : '\n');
    free(list);
    list = next;
  }
  return 0;
}
