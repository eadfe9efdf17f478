/* Dot products of 16-bit rows, which LLVM vectorises well by itself. */
#include "harness.h"

KERNEL void dots(int n, int m, int p, int32_t c[n][m], int16_t a[n][p], int16_t b[m][p]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      uint32_t sum = 0;
      for (int k = 0; k < p; k++)
        sum += a[i][k] * b[j][k];
      c[i][j] = sum;
    }
}

void run(void) {
  int n = extent(800), m = extent(820), p = extent(1024);
  void *c = ints(n * m, 5), *a = bytes(2 * n * p), *b = bytes(2 * m * p);
  TIMED(dots(n, m, p, c, a, b));
}
