// Under a monotonic schedule no thread steals.
// Team: 2
// Outcomes: (13)
int main(void) {
  int position = 1;
#pragma omp parallel for linear(position : 3) schedule(monotonic : dynamic)
  for (int i = 0; i < 4; i++)
    position += 3;
  return position;
}
