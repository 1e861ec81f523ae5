// Branches: scores every throw of five dice.
#include <stdio.h>

typedef enum { NOTHING, PAIR, TWO_PAIRS, TRIPLE, STRAIGHT, FULL_HOUSE, FOUR, FIVE, HANDS } Hand;

static Hand classify(const int faces[6]) {
  int pairs = 0, triple = 0;
  for (int face = 0; face < 6; face++) {
    if (faces[face] == 5)
      return FIVE;
    if (faces[face] == 4)
      return FOUR;
    if (faces[face] == 3)
      triple = 1;
    else if (faces[face] == 2)
      pairs++;
  }
  if (triple && pairs)
    return FULL_HOUSE;
  if (triple)
    return TRIPLE;
  if (pairs)
    return pairs == 2 ? TWO_PAIRS : PAIR;
  return !faces[0] || !faces[5] ? STRAIGHT : NOTHING;
}

static int points(Hand hand, int sixes) {
  int base = hand == FIVE ? 50 : hand >= STRAIGHT ? 25 : hand == NOTHING ? 0 : 5;
  if (base > 0 && sixes > 1)
    base += sixes;
  if (hand == NOTHING && sixes > 0)
    base = 1;
  return base;
}

int main(void) {
  int seen[HANDS] = {0}, total = 0;
  for (int roll = 0; roll < 6 * 6 * 6 * 6 * 6; roll++) {
    int faces[6] = {0};
    for (int die = 0, rest = roll; die < 5; die++, rest /= 6)
      faces[rest % 6]++;
    Hand hand = classify(faces);
    seen[hand]++;
    total += points(hand, faces[5]);
  }
  for (int hand = 0; hand < HANDS; hand++)
    printf("%d ", seen[hand]);
  printf("for %d points\n", total);
  return 0;
}
