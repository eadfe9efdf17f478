// Loops over all pairs of points, whose dimension is known only at run time. Two and three get versions of their own.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %facet-cc -O3 -march=x86-64-v3 -c %s -o %t.o --facet-print-plan 2>&1 | FileCheck %s --check-prefix=PLAN

#include "Inputs/harness.h"

// CHECK-DAG: @attract ran fast only
// PLAN: nest attract loop 1 case 25
// PLAN: nest attract loop 1 case 33
KERNEL void attract(int n, int dims, const double *x, const double *mass, double *pull) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double square = 1e-3;
      for (int k = 0; k < dims; k++)
        square += (x[j * dims + k] - x[i * dims + k]) * (x[j * dims + k] - x[i * dims + k]);
      double weight = mass[j] / (square * sqrt(square));
      for (int k = 0; k < dims; k++)
        pull[i * dims + k] += weight * (x[j * dims + k] - x[i * dims + k]);
    }
}

// Neighbouring rows are no pair of points.
// CHECK-DAG: @slopes ran fast only
// PLAN: nest slopes loop 1
// PLAN-NOT: case
KERNEL void slopes(int steps, int h, int w, const double *u, double *v) {
  for (int t = 0; t < steps; t++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++)
        v[y * w + x] /= u[(y + 1) * w + x] - u[y * w + x];
}

SETUP static void trial(int n, int m, int unused) {
  for (int dims = 1; dims <= 4; dims++)
    TRY(attract(n, dims, doubles(n * dims), doubles(n), doubles(n * dims)));
  TRY(slopes(2, n, m, doubles((n + 1) * m), doubles(n * m)));
}

int main(void) { withPositiveSizes(trial); }
