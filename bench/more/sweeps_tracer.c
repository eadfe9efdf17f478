/* One step of a tracer's transport, as five sweeps of which flags choose two. */
#include "harness.h"

#define INTERIOR                                                                                                       \
  for (int k = 1; k < nz - 1; k++)                                                                                     \
    for (int j = 1; j < ny - 1; j++)                                                                                   \
      for (long at = k * plane + j * nx + 1; at < k * plane + (j + 1) * nx - 1; at++)

KERNEL void transport(int nz, int ny, int nx, int limits, int diffuses, const double *restrict u,
                      const double *restrict w, double *restrict q, double *restrict across, double *restrict up,
                      double *restrict change) {
  long plane = (long)ny * nx;
  INTERIOR {
    across[at] = u[at] * (q[at] + q[at + 1]);
    up[at] = w[at] * (q[at] + q[at + plane]);
  }
  if (limits)
    INTERIOR {
      across[at] = across[at] > 3 * q[at] ? 3 * q[at] : across[at];
      up[at] = up[at] > 3 * q[at] ? 3 * q[at] : up[at];
    }
  INTERIOR change[at] = across[at - 1] - across[at] + up[at - plane] - up[at];
  if (diffuses)
    INTERIOR change[at] += q[at - nx] + q[at + nx] - 2 * q[at];
  INTERIOR q[at] += 0.01 * change[at];
}

void run(void) {
  int nz = extent(100), ny = extent(160), nx = extent(200), steps = extent(8), cells = nz * ny * nx;
  double *u = doubles(cells), *w = doubles(cells), *q = doubles(cells), *across = doubles(cells), *up = doubles(cells),
         *change = doubles(cells);
  start_clock();
  for (int step = 0; step < steps; step++)
    transport(nz, ny, nx, step < 100, step < 200, u, w, q, across, up, change);
  stop_clock();
}
