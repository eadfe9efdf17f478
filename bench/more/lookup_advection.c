/* Semi-Lagrangian advection: each cell interpolates where its flow came from. */
#include "harness.h"

static float within(float x, int n) { return x < 0.5f ? 0.5f : x > n + 0.5f ? n + 0.5f : x; }

KERNEL void advect(int n, float step, const float *u, const float *v, const float *from, float *to) {
  int row = n + 2;
  for (int j = 1; j <= n; j++)
    for (int i = 1; i <= n; i++) {
      float x = within(i - step * u[j * row + i], n), y = within(j - step * v[j * row + i], n);
      int left = (int)x, low = (int)y;
      float s = x - left, t = y - low;
      const float *near = from + low * row + left;
      to[j * row + i] = (1 - t) * ((1 - s) * near[0] + s * near[1]) + t * ((1 - s) * near[row] + s * near[row + 1]);
    }
}

void run(void) {
  int n = extent(1500), cells = (n + 2) * (n + 2);
  float *u = floats(cells), *v = floats(cells), *from = floats(cells), *to = floats(cells);
  TIMED(advect(n, 2, u, v, from, to));
}
