/* Variable-length arrays. */
#include "harness.h"

KERNEL void smooth(int steps, int h, int w, double u[h][w], double v[h][w]) {
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < h - 1; y++)
      for (int x = 1; x < w - 1; x++)
        v[y][x] = 0.25 * (u[y][x - 1] + u[y][x + 1] + u[y - 1][x] + u[y + 1][x]);
    for (int y = 1; y < h - 1; y++)
      for (int x = 1; x < w - 1; x++)
        u[y][x] = 0.25 * (v[y][x - 1] + v[y][x + 1] + v[y - 1][x] + v[y + 1][x]);
  }
}

void run(void) {
  int steps = extent(30), h = extent(2200), w = extent(2100);
  void *u = doubles(h * w), *v = doubles(h * w);
  TIMED(smooth(steps, h, w, u, v));
}
