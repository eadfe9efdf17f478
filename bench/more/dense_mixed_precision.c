/* Single-precision operands, summed in double; fixed-size global arrays. */
#include "harness.h"
#include <string.h>

enum { N = 640 };
static float a[N][N], b[N][N], c[N][N];

KERNEL void product(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += (double)a[k][i] * b[k][j];
      c[i][j] = sum;
    }
}

void run(void) {
  int n = extent(N);
  memcpy(a, floats(N * N), sizeof a);
  memcpy(b, floats(N * N), sizeof b);
  TIMED(product(n));
  observe(c, sizeof c);
}
