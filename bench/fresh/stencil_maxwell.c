/* Electric and magnetic fields on a staggered grid. */
#include "harness.h"

KERNEL void propagate(int steps, int h, int w, float ez[h][w], float hx[h][w], float hy[h][w], const float eps[h][w]) {
  for (int t = 0; t < steps; t++) {
    for (int y = 0; y < h - 1; y++)
      for (int x = 0; x < w - 1; x++) {
        hx[y][x] -= 0.3f * (ez[y + 1][x] - ez[y][x]);
        hy[y][x] += 0.3f * (ez[y][x + 1] - ez[y][x]);
      }
    for (int y = 1; y < h - 1; y++)
      for (int x = 1; x < w - 1; x++)
        ez[y][x] += 0.3f * eps[y][x] * (hy[y][x] - hy[y][x - 1] - hx[y][x] + hx[y - 1][x]);
  }
}

void run(void) {
  int steps = extent(50), h = extent(1800), w = extent(2000);
  void *ez = floats(h * w), *hx = floats(h * w), *hy = floats(h * w), *eps = floats(h * w);
  TIMED(propagate(steps, h, w, ez, hx, hy, eps));
}
