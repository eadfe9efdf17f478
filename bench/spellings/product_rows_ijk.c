/* Tables of pointers to rows. */
#include "harness.h"
#include <stdlib.h>

KERNEL void product(int n, int m, int p, double **c, double **a, double **b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i][j] += a[i][k] * b[k][j];
}

static double **rows_of(double *cells, int rows, int cols) {
  double **table = malloc(rows * sizeof *table);
  for (int i = 0; i < rows; i++)
    table[i] = cells + i * cols;
  return table;
}

void run(void) {
  int n = extent(700), m = extent(720), p = extent(680);
  double *a = doubles(n * p), *b = doubles(p * m), *c = doubles(n * m);
  double **as = rows_of(a, n, p), **bs = rows_of(b, p, m), **cs = rows_of(c, n, m);
  TIMED(product(n, m, p, cs, as, bs));
  free(as), free(bs), free(cs);
}
