/* Particles are pushed through a magnetic field, and leave their current on a grid. */
#include "harness.h"

#include <math.h>

KERNEL void push(int count, int n, float dt, float *restrict x, float *restrict y, float *restrict ux, float *restrict uy,
                 float *restrict uz, const float *restrict field, float *restrict current) {
  for (int p = 0; p < count; p++) {
    int i = (int)(x[p] * n), j = (int)(y[p] * n);
    float fx = x[p] * n - i, fy = y[p] * n - j;
    const float *b = &field[j * (n + 2) + i];
    float bz = (1 - fy) * ((1 - fx) * b[0] + fx * b[1]) + fy * ((1 - fx) * b[n + 2] + fx * b[n + 3]);
    float gamma = sqrtf(1 + ux[p] * ux[p] + uy[p] * uy[p] + uz[p] * uz[p]), t = dt * bz / gamma, s = 2 * t / (1 + t * t);
    float vx = ux[p] + t * uy[p], vy = uy[p] - t * ux[p];
    ux[p] += s * vy, uy[p] -= s * vx;
    x[p] += dt * ux[p] / gamma, y[p] += dt * uy[p] / gamma;
    x[p] -= floorf(x[p]), y[p] -= floorf(y[p]);
    float *c = &current[j * (n + 2) + i], w = uz[p] / gamma;
    c[0] += w * (1 - fx) * (1 - fy), c[1] += w * fx * (1 - fy);
    c[n + 2] += w * (1 - fx) * fy, c[n + 3] += w * fx * fy;
  }
}

void run(void) {
  int count = extent(200000), n = extent(64), calls = extent(20);
  float *x = floats(count), *y = floats(count), *ux = floats(count), *uy = floats(count), *uz = floats(count);
  float *field = floats((n + 2) * (n + 2)), *current = floats((n + 2) * (n + 2));
  for (int p = 0; p < count; p++)
    x[p] -= floorf(x[p]), y[p] -= floorf(y[p]);
  for (int call = 0; call < calls; call++)
    TIMED(push(count, n, 0.01f, x, y, ux, uy, uz, field, current));
}
