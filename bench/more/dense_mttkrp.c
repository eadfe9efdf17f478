/* A tensor times two factor matrices, as in a CP decomposition. */
#include "harness.h"

KERNEL void contract(int n, int rank, double out[n][rank], double t[n][n][n], double b[n][rank], double c[n][rank]) {
  for (int i = 0; i < n; i++)
    for (int r = 0; r < rank; r++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++)
          out[i][r] += t[i][j][k] * b[j][r] * c[k][r];
}

void run(void) {
  int n = extent(190), rank = extent(40);
  void *out = doubles(n * rank), *t = doubles(n * n * n), *b = doubles(n * rank), *c = doubles(n * rank);
  TIMED(contract(n, rank, out, t, b, c));
}
