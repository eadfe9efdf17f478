/* Heat along a rod, with two buffers that take turns. */
#include "harness.h"

KERNEL void conduct(int steps, int n, double *a, double *b) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      b[i] = a[i] + 0.2 * (a[i - 1] - 2 * a[i] + a[i + 1]);
    for (int i = 1; i < n - 1; i++)
      a[i] = b[i] + 0.2 * (b[i - 1] - 2 * b[i] + b[i + 1]);
  }
}

void run(void) {
  int steps = extent(100), n = extent(2000000);
  double *a = doubles(n), *b = doubles(n);
  TIMED(conduct(steps, n, a, b));
}
