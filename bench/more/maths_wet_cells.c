/* Friction in the wet cells of a coastal model, which are most of them. */
#include "harness.h"
#include <math.h>

KERNEL void brake(int ny, int nx, double *u, double *v, const double *depth, double dt) {
  for (int j = 0; j < ny; j++)
    for (int i = 0; i < nx; i++) {
      int at = j * nx + i;
      if (depth[at] > -0.98) {
        double drag = 0.01 * sqrt(u[at] * u[at] + v[at] * v[at]) / pow(1 + depth[at], 4.0 / 3);
        u[at] /= 1 + dt * drag;
        v[at] /= 1 + dt * drag;
      }
    }
}

void run(void) {
  int ny = extent(200), nx = extent(300), steps = extent(50);
  double *u = doubles(nx * ny), *v = doubles(nx * ny), *depth = doubles(nx * ny);
  start_clock();
  for (int step = 0; step < steps; step++)
    brake(ny, nx, u, v, depth, 0.1);
  stop_clock();
}
