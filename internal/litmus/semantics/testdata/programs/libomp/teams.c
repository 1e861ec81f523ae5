// libomp gives as many teams as are asked for, or fewer, and they share out a loop.
// Prints: "45 1" "45 2"
#include <omp.h>
#include <stdio.h>
int main(void) {
  int sum = 0, teams;
#pragma omp teams num_teams(2) reduction(+ : sum)
  {
    if (omp_get_team_num() == 0)
      teams = omp_get_num_teams();
#pragma omp distribute parallel for reduction(+ : sum)
    for (int i = 0; i < 10; i++)
      sum += i;
  }
  printf("%d %d\n", sum, teams);
}
