/* A box blur of interleaved pixels, whose number of channels comes from the file that was loaded. */
#include "harness.h"

KERNEL void blur(int w, int h, int channels, int radius, uint8_t *out, const uint8_t *in) {
  for (int y = radius; y < h - radius; y++)
    for (int x = radius; x < w - radius; x++)
      for (int c = 0; c < channels; c++) {
        int sum = 0;
        for (int v = -radius; v <= radius; v++)
          for (int u = -radius; u <= radius; u++)
            sum += in[((y + v) * w + x + u) * channels + c];
        out[(y * w + x) * channels + c] = sum / (float)((2 * radius + 1) * (2 * radius + 1));
      }
}

void run(void) {
  int w = extent(1200), h = extent(800), channels = extent(3), radius = extent(2);
  uint8_t *out = bytes(w * h * channels), *in = bytes(w * h * channels);
  TIMED(blur(w, h, channels, radius, out, in));
}
