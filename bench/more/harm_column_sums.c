/* Sums down the columns, already in row order. */
#include "harness.h"

KERNEL void sums(int h, int w, float total[w], float a[h][w]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      total[x] += a[y][x];
}

void run(void) {
  int h = extent(70), w = extent(67);
  void *total = floats(w), *a = floats(h * w);
  int calls = extent(100000);
  start_clock();
  for (int i = 0; i < calls; i++)
    sums(h, w, total, a);
  stop_clock();
}
