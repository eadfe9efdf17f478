/* A discrete Fourier transform, by its definition. */
#include "harness.h"
#include <math.h>

KERNEL void spectrum(int n, const double *x, double *re, double *im) {
  for (int k = 0; k < n; k++) {
    double a = 0, b = 0;
    for (int t = 0; t < n; t++) {
      double angle = 2 * M_PI * t * k / n;
      a += x[t] * cos(angle);
      b -= x[t] * sin(angle);
    }
    re[k] = a;
    im[k] = b;
  }
}

void run(void) {
  int n = extent(1500);
  double *x = doubles(n), *re = doubles(n), *im = doubles(n);
  TIMED(spectrum(n, x, re, im));
}
