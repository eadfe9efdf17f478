/* Interpolation by Gaussian radial functions. */
#include "harness.h"
#include <math.h>

KERNEL void interpolate(int points, int centres, double *value, const double *px, const double *py, const double *cx, const double *cy, const double *weight) {
  for (int p = 0; p < points; p++) {
    double sum = 0;
    for (int c = 0; c < centres; c++)
      sum += weight[c] * exp(-3 * ((px[p] - cx[c]) * (px[p] - cx[c]) + (py[p] - cy[c]) * (py[p] - cy[c])));
    value[p] = sum;
  }
}

void run(void) {
  int points = extent(4000), centres = extent(2000);
  double *value = doubles(points), *px = doubles(points), *py = doubles(points);
  double *cx = doubles(centres), *cy = doubles(centres), *weight = doubles(centres);
  TIMED(interpolate(points, centres, value, px, py, cx, cy, weight));
}
