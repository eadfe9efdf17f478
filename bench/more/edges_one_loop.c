/* A Laplacian as one loop over all cells, each of which works out its row and column. */
#include "harness.h"

KERNEL void laplacian(int h, int w, const float *u, float *out) {
  for (int at = 0; at < h * w; at++) {
    int y = at / w, x = at % w;
    float sum = 4 * u[at];
    if (x > 0)
      sum -= u[at - 1];
    if (x < w - 1)
      sum -= u[at + 1];
    if (y > 0)
      sum -= u[at - w];
    if (y < h - 1)
      sum -= u[at + w];
    out[at] = sum;
  }
}

void run(void) {
  int h = extent(200), w = extent(300), calls = extent(200);
  float *u = floats(h * w), *out = floats(h * w);
  for (int call = 0; call < calls; call++)
    TIMED(laplacian(h, w, u, out));
}
