/* Unsigned counters, with the sum outermost. */
#include "harness.h"

KERNEL void product(unsigned n, unsigned m, unsigned p, double *c, const double *a, const double *b) {
  for (unsigned k = 0; k < p; k++)
    for (unsigned i = 0; i < n; i++)
      for (unsigned j = 0; j < m; j++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
}

void run(void) {
  int n = extent(700), m = extent(720), p = extent(680);
  double *a = doubles(n * p), *b = doubles(p * m), *c = doubles(n * m);
  TIMED(product(n, m, p, c, a, b));
}
