/* Interleaved pixels of three or more channels, to grey. */
#include "harness.h"

KERNEL void to_grey(int w, int h, int channels, int pitch, uint8_t *out, const uint8_t *in) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      const uint8_t *p = in + y * pitch + x * channels;
      out[y * w + x] = (77 * p[0] + 150 * p[1] + 29 * p[2]) >> 8;
    }
}

void run(void) {
  int w = extent(1200), h = extent(800), channels = 2 + extent(2), frames = extent(30);
  uint8_t *out = bytes(w * h), *in = bytes(w * h * channels);
  start_clock();
  for (int frame = 0; frame < frames; frame++)
    to_grey(w, h, channels, w * channels, out, in);
  stop_clock();
}
