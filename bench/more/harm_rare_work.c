/* Costly work behind a condition that is seldom true. */
#include "harness.h"
#include <math.h>

KERNEL void repair(int h, int w, double limit, double image[h][w]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      if (image[y][x] > limit)
        image[y][x] = sqrt(image[y][x]) / (1 + x) / (1 + y) + exp(-image[y][x]);
}

void run(void) {
  int h = extent(300), w = extent(400);
  void *image = doubles(h * w);
  int calls = extent(600);
  start_clock();
  for (int i = 0; i < calls; i++)
    repair(h, w, 1.499, image);
  stop_clock();
}
