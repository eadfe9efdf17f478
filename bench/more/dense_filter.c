/* A long FIR filter. */
#include "harness.h"

KERNEL void fir(size_t n, size_t taps, float *y, const float *x, const float *h) {
  for (size_t i = 0; i < n; i++) {
    float sum = 0;
    for (size_t k = 0; k < taps; k++)
      sum += h[k] * x[i + taps - 1 - k];
    y[i] = sum;
  }
}

void run(void) {
  int n = extent(1000000), taps = extent(255);
  float *y = floats(n), *x = floats(n + taps), *h = floats(taps);
  TIMED(fir(n, taps, y, x, h));
}
