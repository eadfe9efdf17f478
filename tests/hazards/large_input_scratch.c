// RUN: %trace -O3 -march=native | FileCheck %s
// CHECK: @filter ran fast only (fast 2,

/* Hazard: each sum is one scalar, so two minutes of sound need no more work
 * space than ten seconds. One float for each sample would pass the limit. */
#include "../programs/Inputs/harness.h"

KERNEL void filter(long n, int taps, const float *x, const float *h, short *y) {
  for (long i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < taps; k++)
      sum += x[i + k] * h[k];
    y[i] = sum * 100;
  }
}

SETUP int main(void) {
  for (long n = 480000; n <= 5760000; n *= 12)
    TRY_AT(AtEnd, "filter", filter(n, 64, floats(n + 63), floats(64), halves(n)));
}
