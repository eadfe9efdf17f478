/* The softmax of one row of scores: single loops, of which one calls expf and sums in order. */
#include "harness.h"
#include <math.h>

KERNEL void softmax(int n, float *out, const float *scores, float largest) {
  float sum = 0;
  for (int i = 0; i < n; i++) {
    out[i] = expf(scores[i] - largest);
    sum += out[i];
  }
  for (int i = 0; i < n; i++)
    out[i] /= sum;
}

void run(void) {
  int n = extent(1000), calls = extent(10000);
  float *out = floats(n), *scores = floats(n);
  start_clock();
  for (int call = 0; call < calls; call++)
    softmax(n, out, scores, 1.5f);
  stop_clock();
}
