/* Dynamic time warping of two signals. */
#include "harness.h"
#include <math.h>

static inline float least(float a, float b) { return a < b ? a : b; }

KERNEL void warp(int n, int m, float cost[n + 1][m + 1], const float *a, const float *b) {
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++)
      cost[i][j] = fabsf(a[i - 1] - b[j - 1]) + least(least(cost[i - 1][j], cost[i - 1][j - 1]), cost[i][j - 1]);
}

void run(void) {
  int n = extent(2500), m = extent(3000);
  void *cost = floats((n + 1) * (m + 1));
  float *a = floats(n), *b = floats(m);
  TIMED(warp(n, m, cost, a, b));
}
