/* A recursive filter, forwards and backwards along each row and then each column. */
#include "harness.h"

KERNEL void smooth(int h, int w, float a[h][w], float pole) {
  for (int y = 0; y < h; y++) {
    for (int x = 1; x < w; x++)
      a[y][x] = (1 - pole) * a[y][x] + pole * a[y][x - 1];
    for (int x = w - 2; x >= 0; x--)
      a[y][x] = (1 - pole) * a[y][x] + pole * a[y][x + 1];
  }
  for (int x = 0; x < w; x++) {
    for (int y = 1; y < h; y++)
      a[y][x] = (1 - pole) * a[y][x] + pole * a[y - 1][x];
    for (int y = h - 2; y >= 0; y--)
      a[y][x] = (1 - pole) * a[y][x] + pole * a[y + 1][x];
  }
}

void run(void) {
  int h = extent(1500), w = extent(2000);
  void *a = floats(h * w);
  TIMED(smooth(h, w, a, 0.3f));
}
