/* Interleaved bytes, a few at a time. */
#include "harness.h"

KERNEL void grey(int h, int w, uint8_t out[h][w], uint8_t in[h][w][3]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      out[y][x] = (77 * in[y][x][0] + 150 * in[y][x][1] + 29 * in[y][x][2]) >> 8;
}

void run(void) {
  int h = extent(480), w = extent(640);
  void *out = bytes(h * w), *in = bytes(3 * h * w);
  int calls = extent(500);
  start_clock();
  for (int i = 0; i < calls; i++)
    grey(h, w, out, in);
  stop_clock();
}
