/* The mean of each pixel and those of its eight neighbours that lie within the image. */
#include "harness.h"

KERNEL void mean(int h, int w, const uint8_t *in, uint8_t *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int sum = 0, count = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
          if (y + dy >= 0 && y + dy < h && x + dx >= 0 && x + dx < w) {
            sum += in[(y + dy) * w + x + dx];
            count++;
          }
      out[y * w + x] = sum / count;
    }
}

void run(void) {
  int h = extent(1200), w = extent(1600);
  uint8_t *in = bytes(h * w), *out = bytes(h * w);
  TIMED(mean(h, w, in, out));
}
