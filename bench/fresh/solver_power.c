/* Power iteration, for the greatest eigenvector. */
#include "harness.h"

KERNEL void iterate(int rounds, int n, const double a[n][n], double *x, double *y) {
  for (int r = 0; r < rounds; r++) {
    double total = 0;
    for (int i = 0; i < n; i++) {
      y[i] = 0;
      for (int j = 0; j < n; j++)
        y[i] += a[i][j] * x[j];
      total += y[i];
    }
    for (int i = 0; i < n; i++)
      x[i] = y[i] / total;
  }
}

void run(void) {
  int rounds = extent(150), n = extent(800);
  void *a = doubles(n * n);
  double *x = doubles(n), *y = doubles(n);
  TIMED(iterate(rounds, n, a, x, y));
}
