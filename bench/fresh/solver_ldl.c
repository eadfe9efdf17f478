/* A symmetric matrix as L D L', column by column. */
#include "harness.h"

KERNEL void factor(int n, double a[n][n], double *d) {
  for (int j = 0; j < n; j++) {
    double pivot = a[j][j];
    for (int k = 0; k < j; k++)
      pivot -= a[j][k] * a[j][k] * d[k];
    d[j] = pivot;
    for (int i = j + 1; i < n; i++) {
      double sum = a[i][j];
      for (int k = 0; k < j; k++)
        sum -= a[i][k] * a[j][k] * d[k];
      a[i][j] = sum / d[j];
    }
  }
}

void run(void) {
  int n = extent(1000);
  double(*a)[n] = (void *)doubles(n * n), *d = doubles(n);
  for (int i = 0; i < n; i++)
    a[i][i] += 2 * n;
  TIMED(factor(n, a, d));
}
