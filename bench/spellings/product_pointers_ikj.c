/* Bumped pointers, and no subscripts. */
#include "harness.h"

KERNEL void product(size_t n, size_t m, size_t p, double *c, const double *a, const double *b) {
  for (; n > 0; n--, c += m) {
    const double *right = b;
    for (const double *end = a + p; a != end; a++)
      for (double *out = c; out < c + m;)
        *out++ += *a * *right++;
  }
}

void run(void) {
  int n = extent(700), m = extent(720), p = extent(680);
  double *a = doubles(n * p), *b = doubles(p * m), *c = doubles(n * m);
  TIMED(product(n, m, p, c, a, b));
}
