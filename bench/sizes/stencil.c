/* Twenty double steps of Jacobi iteration on a square grid. */
#include "size.h"

KERNEL void smooth(int steps, int n, double u[n][n], double v[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        v[i][j] = 0.25 * (u[i][j - 1] + u[i][j + 1] + u[i - 1][j] + u[i + 1][j]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] = 0.25 * (v[i][j - 1] + v[i][j + 1] + v[i - 1][j] + v[i + 1][j]);
  }
}

void run(void) {
  int steps = extent(20), n = asked_size(), calls = calls_for(2.0 * steps * n * n);
  void *u = doubles(n * n), *v = doubles(n * n);
  start_clock();
  while (calls--)
    smooth(steps, n, u, v);
  stop_clock();
}
