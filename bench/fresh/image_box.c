/* A box blur of bytes in two passes, with clamped edges. */
#include "harness.h"

KERNEL void blur(int h, int w, int r, uint8_t out[h][w], int32_t rows[h][w], const uint8_t in[h][w]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int sum = 0;
      for (int d = -r; d <= r; d++)
        sum += in[y][x + d < 0 ? 0 : x + d >= w ? w - 1 : x + d];
      rows[y][x] = sum;
    }
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int sum = 0;
      for (int d = -r; d <= r; d++)
        sum += rows[y + d < 0 ? 0 : y + d >= h ? h - 1 : y + d][x];
      out[y][x] = sum >> 7;
    }
}

void run(void) {
  int h = extent(1200), w = extent(1600), r = extent(5);
  void *out = bytes(h * w), *rows = ints(h * w, 9), *in = bytes(h * w);
  TIMED(blur(h, w, r, out, rows, in));
}
