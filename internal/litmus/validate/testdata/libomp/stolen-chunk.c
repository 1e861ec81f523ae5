// A thread that steals a chunk after the last iteration loses the flag that says it had that one.
// Team: 2
// Outcomes: (1) (13)
int main(void) {
  int position = 1;
#pragma omp parallel for linear(position : 3) schedule(dynamic)
  for (int i = 0; i < 4; i++)
    position += 3;
  return position;
}
