/* A well-ordered product, with a short sum. */
#include "harness.h"

KERNEL void product(int n, int m, int p, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < p; k++)
      for (int j = 0; j < m; j++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
}

void run(void) {
  int n = extent(300), m = extent(300), p = extent(3);
  double *c = doubles(n * m), *a = doubles(n * p), *b = doubles(p * m);
  int calls = extent(1000);
  start_clock();
  for (int i = 0; i < calls; i++)
    product(n, m, p, c, a, b);
  stop_clock();
}
