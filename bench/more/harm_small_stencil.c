/* A stencil whose grids fit in the second-level cache. */
#include "harness.h"

KERNEL void smooth(int steps, int n, float a[n][n], float b[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] = 0.25f * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = 0.25f * (b[i - 1][j] + b[i + 1][j] + b[i][j - 1] + b[i][j + 1]);
  }
}

void run(void) {
  int steps = extent(100), n = extent(200);
  void *a = floats(n * n), *b = floats(n * n);
  int calls = extent(40);
  start_clock();
  for (int i = 0; i < calls; i++)
    smooth(steps, n, a, b);
  stop_clock();
}
