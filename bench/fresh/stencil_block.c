/* Heat in a block, with a copy back after each step. */
#include "harness.h"

KERNEL void conduct(int steps, int n, float u[n][n][n], float next[n][n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int z = 1; z < n - 1; z++)
      for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++)
          next[z][y][x] = 0.4f * u[z][y][x] + 0.1f * (u[z - 1][y][x] + u[z + 1][y][x] + u[z][y - 1][x] +
                                                      u[z][y + 1][x] + u[z][y][x - 1] + u[z][y][x + 1]);
    for (int z = 1; z < n - 1; z++)
      for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++)
          u[z][y][x] = next[z][y][x];
  }
}

void run(void) {
  int steps = extent(20), n = extent(220);
  void *u = floats(n * n * n), *next = floats(n * n * n);
  TIMED(conduct(steps, n, u, next));
}
