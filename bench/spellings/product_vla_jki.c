/* Variable-length arrays, walked by columns and downwards. */
#include "harness.h"

KERNEL void product(int n, int m, int p, double c[n][m], double a[n][p], double b[p][m]) {
  for (int j = m - 1; j >= 0; j--)
    for (int k = 0; k < p; k++)
      for (int i = n - 1; i >= 0; i--)
        c[i][j] += a[i][k] * b[k][j];
}

void run(void) {
  int n = extent(700), m = extent(720), p = extent(680);
  double *a = doubles(n * p), *b = doubles(p * m), *c = doubles(n * m);
  TIMED(product(n, m, p, (void *)c, (void *)a, (void *)b));
}
