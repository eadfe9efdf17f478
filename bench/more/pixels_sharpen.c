/* A 3 x 3 filter over interleaved pixels, with clamped edges and a number of channels known at run time. */
#include "harness.h"

static int clamp(int x, int most) { return x < 0 ? 0 : x > most ? most : x; }

KERNEL void filter(int w, int h, int channels, uint8_t *out, const uint8_t *in, const float *taps) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int c = 0; c < channels; c++) {
        float sum = 0;
        for (int v = -1; v <= 1; v++)
          for (int u = -1; u <= 1; u++)
            sum += taps[(v + 1) * 3 + u + 1] * in[(clamp(y + v, h - 1) * w + clamp(x + u, w - 1)) * channels + c];
        out[(y * w + x) * channels + c] = clamp((int)sum, 255);
      }
}

void run(void) {
  int w = extent(1600), h = extent(1200), channels = extent(3);
  uint8_t *out = bytes(w * h * channels), *in = bytes(w * h * channels);
  float *taps = floats(9);
  TIMED(filter(w, h, channels, out, in, taps));
}
