/* The inverse of a diagonally dominant matrix, in place, by Gauss-Jordan elimination. */
#include "harness.h"

KERNEL void invert(int n, double a[n][n]) {
  for (int k = 0; k < n; k++) {
    double scale = 1 / a[k][k];
    a[k][k] = 1;
    for (int j = 0; j < n; j++)
      a[k][j] *= scale;
    for (int i = 0; i < n; i++) {
      if (i == k)
        continue;
      double factor = a[i][k];
      a[i][k] = 0;
      for (int j = 0; j < n; j++)
        a[i][j] -= factor * a[k][j];
    }
  }
}

void run(void) {
  int n = extent(1000);
  double(*a)[n] = (void *)doubles(n * n);
  for (int i = 0; i < n; i++)
    a[i][i] += n;
  TIMED(invert(n, a));
}
