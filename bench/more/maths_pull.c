/* The pull of a list of bodies on one, in one loop with a root, a division and three sums in order. */
#include "harness.h"
#include <math.h>

KERNEL void pull(int n, const double *x, const double *y, const double *z, const double *mass, int on, double *force) {
  double fx = 0, fy = 0, fz = 0;
  for (int i = 0; i < n; i++) {
    double dx = x[i] - x[on], dy = y[i] - y[on], dz = z[i] - z[on], square = dx * dx + dy * dy + dz * dz + 0.01;
    double scale = mass[i] / (square * sqrt(square));
    fx += scale * dx, fy += scale * dy, fz += scale * dz;
  }
  force[0] = fx, force[1] = fy, force[2] = fz;
}

void run(void) {
  int n = extent(3000);
  double *x = doubles(n), *y = doubles(n), *z = doubles(n), *mass = doubles(n), *forces = doubles(3 * n);
  start_clock();
  for (int on = 0; on < n; on++)
    pull(n, x, y, z, mass, on, forces + 3 * on);
  stop_clock();
}
