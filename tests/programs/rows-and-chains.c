// The ends of rows, copies that are left over, and sums beside a sweep.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 | FileCheck %s
// RUN: %facet-cc -O3 -march=native -c %s -o %t.o -Rpass=facet 2>&1 | FileCheck %s --check-prefix=STEPS
// CHECK-DAG: @sweep ran fast
// CHECK-DAG: @in_place ran fast
// CHECK-DAG: @rod ran fast

#include "Inputs/harness.h"

// Its last vector may run twice. LLVM writes at - 1 with a constant of 2^32 - 1.
KERNEL float sweep(int n, int m, float *next, const float *u, const float *k) {
  float residual = 0;
  // STEPS: chains.c:[[@LINE+1]]:{{.*}} optimised: {{.*}}vectorised
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++) {
      int at = i * m + j;
      float inflow = k[at - 1] * u[at - 1] + k[at + 1] * u[at + 1] + k[at - m] * u[at - m] + k[at + m] * u[at + m];
      float change = inflow / (k[at - 1] + k[at + 1] + k[at - m] + k[at + m]) / k[at] - u[at];
      residual += change * change;
      next[at] = u[at] + 0.8f * change;
    }
  return residual;
}

// The twin: no point may run twice.
KERNEL void in_place(int n, int m, float *next, const float *u) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      next[i * m + j] += u[i * m + j] + u[(i + 1) * m + j];
}

KERNEL void rod(int steps, int n, double *a, double *b) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i <= n; i++)
      b[i] = (a[i - 1] + a[i + 1]) / 2;
    for (int i = 1; i <= n; i++)
      a[i] = (b[i - 1] + b[i + 1]) / 2;
  }
}

SETUP static void trial(int n, int m, int p) {
  TRY(keepReal(sweep(n, m * p, floats(n * m * p), floats(n * m * p), floats(n * m * p))));
  TRY(in_place(n, m, floats(n * m), floats((n + 1) * m)));
  TRY(rod(n, m * p, doubles(m * p + 2), doubles(m * p + 2)));
}

SETUP int main(void) { withAllSizes(trial); }
