/* A product in the order that compilers like, after a memset of each row; the size is a power of two. */
#include "harness.h"
#include <string.h>

KERNEL void product(long n, double *c, const double *a, const double *b) {
  for (long i = 0; i < n; i++) {
    memset(c + i * n, 0, n * sizeof *c);
    for (long k = 0; k < n; k++) {
      double factor = a[i * n + k];
      for (long j = 0; j < n; j++)
        c[i * n + j] += factor * b[k * n + j];
    }
  }
}

void run(void) {
  int n = extent(1024);
  double *c = doubles(n * n), *a = doubles(n * n), *b = doubles(n * n);
  TIMED(product(n, c, a, b));
}
