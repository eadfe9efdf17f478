/* The speed of each particle: one loop, which the root's errno keeps out of LLVM's vectors. */
#include "harness.h"
#include <math.h>

KERNEL void speeds(int n, float *speed, const float *u, const float *v) {
  for (int i = 0; i < n; i++)
    speed[i] = sqrtf(u[i] * u[i] + v[i] * v[i]);
}

void run(void) {
  int n = extent(5000), calls = extent(5000);
  float *speed = floats(n), *u = floats(n), *v = floats(n);
  start_clock();
  for (int call = 0; call < calls; call++)
    speeds(n, speed, u, v);
  stop_clock();
}
