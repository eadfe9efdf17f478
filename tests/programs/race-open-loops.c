// The data decides how long an inner loop runs, so no time is good enough to win unopposed.
// REQUIRES: avx2
// RUN: %trace -O3 -march=x86-64-v3 | FileCheck %s

#include "Inputs/harness.h"

// CHECK: @settle ran fast and original
KERNEL void settle(int h, int w, float *restrict out, const float *restrict in) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float v = in[y * w + x];
      while (v > 2)
        v = sqrtf(v * v + 1) / (v + 3) + v / 4;
      out[y * w + x] = v;
    }
}

int main(void) {
  for (int call = 0; call < 60; call++)
    TRY(settle(20, 200, floats(4000), floats(4000)));
}
