// Heat spreads through a plate. Prints a few temperatures, to the last bit.
//
//   facet report heat.c -- -O3 -march=native
//   facet compare heat.c -- -O3 -march=native

#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline))
void relax(int sweeps, int n, double plate[n][n]) {
  for (int t = 0; t < sweeps; t++)
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++)
        plate[y][x] = (plate[y - 1][x] + plate[y][x - 1] +
                       plate[y][x + 1] + plate[y + 1][x]) * 0.25;
}

void show(int n, double plate[n][n]) {
  for (int y = 1; y < n; y += 200)
    for (int x = 1; x < n; x += 200)
      printf("%a\n", plate[y][x]);
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1000;
  double *plate = n > 0 ? calloc((size_t)n * n, sizeof(double)) : NULL;
  if (!plate)
    return 1;
  for (size_t i = 0; i < (size_t)n * n; i++)
    plate[i] = rand() % 100;
  relax(100, n, (void *)plate);
  show(n, (void *)plate);
  free(plate);
}
