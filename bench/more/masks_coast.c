/* The height of the sea, on a grid of which two fifths are land. */
#include "harness.h"

KERNEL void surge(int ny, int nx, const int32_t *is_sea, const double *u, const double *v, const double *depth,
                  const double *area, double *height) {
  for (int j = 1; j < ny - 1; j++)
    for (int i = 1; i < nx - 1; i++) {
      int at = j * nx + i;
      if (!is_sea[at])
        continue;
      double outflow = u[at] * depth[at] - u[at - 1] * depth[at - 1] + v[at] * depth[at] - v[at - nx] * depth[at - nx];
      height[at] -= 0.01 * outflow / area[at];
    }
}

void run(void) {
  int ny = extent(900), nx = extent(1200), steps = extent(40), cells = ny * nx;
  int32_t *is_sea = ints(cells, 2);
  double *u = doubles(cells), *v = doubles(cells), *depth = doubles(cells), *area = doubles(cells),
         *height = doubles(cells);
  for (int at = 0; at < cells; at++)
    is_sea[at] = at % nx > nx / 5 + at / nx * 2 / 5;
  start_clock();
  for (int step = 0; step < steps; step++)
    surge(ny, nx, is_sea, u, v, depth, area, height);
  stop_clock();
}
