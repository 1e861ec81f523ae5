// Calls: keeps a search tree balanced by rotations.
#include <stdio.h>

typedef struct Node {
  int key, height;
  struct Node *child[2];
} Node;

static Node pool[128];
static int used;

static int height(const Node *node) { return node ? node->height : 0; }
static int lean(const Node *node) { return height(node->child[1]) - height(node->child[0]); }

static Node *measure(Node *node) {
  node->height = 1 + height(node->child[lean(node) > 0]);
  return node;
}

static Node *raise_child(Node *node, int side) {
  Node *child = node->child[side];
  node->child[side] = child->child[!side];
  child->child[!side] = measure(node);
  return measure(child);
}

static Node *balance(Node *node) {
  if (lean(node) >= -1 && lean(node) <= 1)
    return measure(node);
  int side = lean(node) > 0;
  if (lean(node->child[side]) * lean(node) < 0)
    node->child[side] = raise_child(node->child[side], !side);
  return raise_child(node, side);
}

static Node *insert(Node *node, int key) {
  if (!node) {
    pool[used].key = key;
    return measure(&pool[used++]);
  }
  if (key != node->key)
    node->child[key > node->key] = insert(node->child[key > node->key], key);
  return balance(node);
}

static unsigned digest(const Node *node, unsigned sum) {
  return node ? digest(node->child[1], digest(node->child[0], sum) * 31 + node->key) : sum;
}

int main(void) {
  Node *root = NULL;
  for (int i = 0; i < 128; i++)
    root = insert(root, i * i % 211);
  printf("%d keys, height %d, digest %u\n", used, height(root), digest(root, 0));
  return 0;
}
