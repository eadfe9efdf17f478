/* A product over the min-plus semiring, with the minimum written as a branch. */
#include "harness.h"

KERNEL void combine(unsigned n, float *d, const float *a, const float *b) {
  for (unsigned i = 0; i < n; i++)
    for (unsigned j = 0; j < n; j++) {
      float best = 1e30f;
      for (unsigned k = 0; k < n; k++) {
        float through = a[i * n + k] + b[k * n + j];
        if (through < best)
          best = through;
      }
      d[i * n + j] = best;
    }
}

void run(void) {
  int n = extent(700);
  float *d = floats(n * n), *a = floats(n * n), *b = floats(n * n);
  TIMED(combine(n, d, a, b));
}
