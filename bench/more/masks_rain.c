/* Rain forms and evaporates in the few cells of a sky that hold a cloud. */
#include "harness.h"

KERNEL void precipitate(int nz, int ny, int nx, float dt, const float *pressure, float *restrict heat,
                        float *restrict vapour, float *restrict cloud, float *restrict rain) {
  for (int k = 0; k < nz; k++)
    for (int j = 0; j < ny; j++)
      for (int i = 0; i < nx; i++) {
        long at = ((long)k * ny + j) * nx + i;
        if (cloud[at] > 1e-9f) {
          float formed = dt * cloud[at] * (0.001f + 0.02f * rain[at]);
          float saturated = 1.2f / pressure[at] * (1 + heat[at] / (heat[at] + 36));
          if (vapour[at] < saturated) {
            float dried = dt * rain[at] * (1 - vapour[at] / saturated) / (20 + pressure[at]);
            vapour[at] += dried;
            heat[at] -= 0.1f * dried;
            rain[at] -= dried;
          }
          cloud[at] -= formed;
          rain[at] += formed;
        }
      }
}

void run(void) {
  int nz = extent(40), ny = extent(120), nx = extent(160), steps = extent(60), cells = nz * ny * nx;
  float *pressure = floats(cells), *heat = floats(cells), *vapour = floats(cells), *cloud = floats(cells),
        *rain = floats(cells);
  for (int at = 0; at < cells; at++)
    if (at % nx > nx / 3 || at / nx % ny > ny / 4)
      cloud[at] = 0;
  start_clock();
  for (int step = 0; step < steps; step++)
    precipitate(nz, ny, nx, 0.1f, pressure, heat, vapour, cloud, rain);
  stop_clock();
}
