// Three tests on data choose among four addresses.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 --facet-prefer-gangs | FileCheck %s

#include "Inputs/harness.h"

// CHECK-DAG: @thinned ran fast only
KERNEL void thinned(int n, int m, const float *dx, const float *dy, const float *in, float *out) {
  for (int y = 1; y <= n; y++)
    for (int x = 1; x < m - 1; x++) {
      int at = y * m + x;
      float one, other;
      if (fabsf(dy[at]) < 0.4f * fabsf(dx[at]))
        one = in[at - 1], other = in[at + 1];
      else if (fabsf(dy[at]) > 2.4f * fabsf(dx[at]))
        one = in[at - m], other = in[at + m];
      else if (dx[at] * dy[at] > 0)
        one = in[at - m - 1], other = in[at + m + 1];
      else
        one = in[at - m + 1], other = in[at + m - 1];
      out[at] = in[at] >= one && in[at] >= other ? in[at] : 0;
    }
}

SETUP static void trial(int n, int m, int unused) {
  int all = (n + 2) * (m + 2);
  TRY(thinned(n, m + 2, floats(all), floats(all), floats(all), floats(all)));
}

int main(void) { withPositiveSizes(trial); }
