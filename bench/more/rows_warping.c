/* Dynamic time warping, with two rows that take turns. */
#include "harness.h"

#include <math.h>

static double least(double a, double b) { return a < b ? a : b; }

KERNEL void warp(int n, int m, const double *a, const double *b, double *before, double *now) {
  for (int i = 0; i < n; i++) {
    now[0] = 1e30;
    for (int j = 1; j <= m; j++)
      now[j] = fabs(a[i] - b[j - 1]) + least(least(before[j], before[j - 1]), now[j - 1]);
    double *other = before;
    before = now;
    now = other;
  }
}

void run(void) {
  int n = extent(4000), m = extent(4200);
  double *a = doubles(n), *b = doubles(m), *before = doubles(m + 1), *now = doubles(m + 1);
  TIMED(warp(n, m, a, b, before, now));
}
