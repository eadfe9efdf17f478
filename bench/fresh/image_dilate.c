/* The greatest byte in a square window. */
#include "harness.h"

KERNEL void dilate(int h, int w, int side, uint8_t *out, const uint8_t *in) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      uint8_t most = 0;
      for (int v = 0; v < side; v++)
        for (int u = 0; u < side; u++)
          if (in[(y + v) * (w + side) + x + u] > most)
            most = in[(y + v) * (w + side) + x + u];
      out[y * w + x] = most;
    }
}

void run(void) {
  int h = extent(1000), w = extent(1400), side = extent(7);
  uint8_t *out = bytes(h * w), *in = bytes((h + side) * (w + side));
  TIMED(dilate(h, w, side, out, in));
}
