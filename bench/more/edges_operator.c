/* A 27-point operator without a matrix, which leaves out the neighbours beyond the walls. */
#include "harness.h"

KERNEL void apply(int d, int h, int w, const double *u, double *out) {
  for (int z = 0; z < d; z++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) {
        double sum = 0;
        for (int dz = -1; dz <= 1; dz++)
          if (z + dz > -1 && z + dz < d)
            for (int dy = -1; dy <= 1; dy++)
              if (y + dy > -1 && y + dy < h)
                for (int dx = -1; dx <= 1; dx++)
                  if (x + dx > -1 && x + dx < w)
                    sum += (dx || dy || dz ? -1 : 26) * u[((z + dz) * h + y + dy) * w + x + dx];
        out[(z * h + y) * w + x] = sum;
      }
}

void run(void) {
  int d = extent(60), h = extent(70), w = extent(120), calls = extent(10);
  double *u = doubles(d * h * w), *out = doubles(d * h * w);
  for (int call = 0; call < calls; call++)
    TIMED(apply(d, h, w, u, out));
}
