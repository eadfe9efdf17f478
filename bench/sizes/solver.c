/* LU factorisation without pivoting. Each call has a matrix of its own. */
#include "size.h"

KERNEL void factor(int n, double a[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      a[i][k] /= a[k][k];
      for (int j = k + 1; j < n; j++)
        a[i][j] -= a[i][k] * a[k][j];
    }
}

void run(void) {
  int n = asked_size(), calls = calls_for(1.0 * n * n * (n + 16));
  double(*a)[n][n] = (void *)doubles((size_t)calls * n * n);
  for (int call = 0; call < calls; call++)
    for (int i = 0; i < n; i++)
      a[call][i][i] += 2 * n;
  start_clock();
  for (int call = 0; call < calls; call++)
    factor(n, a[call]);
  stop_clock();
}
