/* Many middling products, each with its own operands. */
#include "harness.h"

KERNEL void batched(int count, int n, float c[count][n][n], float a[count][n][n], float b[count][n][n]) {
  for (int t = 0; t < count; t++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        float sum = 0;
        for (int k = 0; k < n; k++)
          sum += a[t][i][k] * b[t][k][j];
        c[t][i][j] = sum;
      }
}

void run(void) {
  int count = extent(300), n = extent(100);
  void *c = floats(count * n * n), *a = floats(count * n * n), *b = floats(count * n * n);
  TIMED(batched(count, n, c, a, b));
}
