/* Gravity between all pairs of bodies, with a square root that may set errno. */
#include "harness.h"
#include <math.h>

KERNEL void attract(int n, const double *x, const double *y, const double *mass, double *fx, double *fy) {
  for (int i = 0; i < n; i++) {
    double ax = 0, ay = 0;
    for (int j = 0; j < n; j++) {
      if (i == j)
        continue;
      double dx = x[j] - x[i], dy = y[j] - y[i], square = dx * dx + dy * dy + 1e-9;
      double pull = mass[j] / (square * sqrt(square));
      ax += pull * dx;
      ay += pull * dy;
    }
    fx[i] = ax;
    fy[i] = ay;
  }
}

void run(void) {
  int n = extent(7000);
  double *x = doubles(n), *y = doubles(n), *mass = doubles(n), *fx = doubles(n), *fy = doubles(n);
  TIMED(attract(n, x, y, mass, fx, fy));
}
