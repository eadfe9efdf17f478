/* A filter that keeps every fourth sample. */
#include "harness.h"

KERNEL void decimate(int n, int taps, float *out, const float *in, const float *h) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < taps; k++)
      sum += h[k] * in[4 * i + k];
    out[i] = sum;
  }
}

void run(void) {
  int n = extent(1000000), taps = extent(96);
  float *out = floats(n), *in = floats(4 * n + taps), *h = floats(taps);
  TIMED(decimate(n, taps, out, in, h));
}
