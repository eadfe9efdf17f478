/* The nearest centre to each point. */
#include "harness.h"

KERNEL void assign(int n, int centres, int dims, int32_t *label, float p[n][dims], float q[centres][dims]) {
  for (int i = 0; i < n; i++) {
    float best = 1e30f;
    int which = 0;
    for (int c = 0; c < centres; c++) {
      float square = 0;
      for (int k = 0; k < dims; k++)
        square += (p[i][k] - q[c][k]) * (p[i][k] - q[c][k]);
      if (square < best) {
        best = square;
        which = c;
      }
    }
    label[i] = which;
  }
}

void run(void) {
  int n = extent(20000), centres = extent(200), dims = extent(64);
  int32_t *label = ints(n, 5);
  void *p = floats(n * dims), *q = floats(centres * dims);
  TIMED(assign(n, centres, dims, label, p, q));
}
