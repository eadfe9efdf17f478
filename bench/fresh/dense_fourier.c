/* A plain Fourier transform of many complex signals, with a table of twiddles. */
#include "harness.h"

typedef struct {
  float re, im;
} Complex;

KERNEL void transform(int signals, int n, Complex out[signals][n], const Complex in[signals][n], const Complex w[n][n]) {
  for (int s = 0; s < signals; s++)
    for (int k = 0; k < n; k++) {
      Complex sum = {0, 0};
      for (int t = 0; t < n; t++) {
        sum.re += in[s][t].re * w[k][t].re - in[s][t].im * w[k][t].im;
        sum.im += in[s][t].re * w[k][t].im + in[s][t].im * w[k][t].re;
      }
      out[s][k] = sum;
    }
}

void run(void) {
  int signals = extent(600), n = extent(400);
  void *out = floats(2 * signals * n), *in = floats(2 * signals * n), *w = floats(2 * n * n);
  TIMED(transform(signals, n, out, in, w));
}
