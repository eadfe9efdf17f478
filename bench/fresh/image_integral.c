/* A table of sums over all rectangles from the corner. */
#include "harness.h"

KERNEL void integrate(int h, int w, float sum[h + 1][w + 1], const float in[h][w]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      sum[y + 1][x + 1] = in[y][x] + sum[y][x + 1] + sum[y + 1][x] - sum[y][x];
}

void run(void) {
  int h = extent(2000), w = extent(2500);
  void *sum = floats((h + 1) * (w + 1)), *in = floats(h * w);
  TIMED(integrate(h, w, sum, in));
}
