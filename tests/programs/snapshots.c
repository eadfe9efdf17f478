// Eliminations whose later steps overwrite the pivots that earlier ones read.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %facet-cc -O3 -march=native -c %s -o %t.o -Rpass=facet 2>&1 | FileCheck %s --check-prefix=STEPS
// CHECK-DAG: @paths ran fast only
// CHECK-DAG: @invert ran fast only
// CHECK-DAG: @forces ran fast only
// CHECK-DAG: @neighbours ran fast only

#include "Inputs/harness.h"

// Weights may be negative, so a step also changes its own row and column.
KERNEL void paths(int n, float d[n][n]) {
  // STEPS: snapshots.c:[[@LINE+1]]:{{.*}}took snapshots of d
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        float through = d[i][k] * 0.3f + d[k][j] * 0.4f;
        d[i][j] = through < d[i][j] ? through : d[i][j];
      }
}

KERNEL void invert(int n, double a[n][n]) {
  // STEPS: snapshots.c:[[@LINE+1]]:{{.*}}took snapshots of a
  for (int k = 0; k < n; k++) {
    double scale = 1 / a[k][k];
    a[k][k] = 1;
    for (int j = 0; j < n; j++)
      a[k][j] *= scale;
    for (int i = 0; i < n; i++) {
      if (i == k)
        continue;
      double factor = a[i][k];
      a[i][k] = 0;
      for (int j = 0; j < n; j++)
        a[i][j] -= factor * a[k][j];
    }
  }
}

// Each side of the hole has its own values of pull, which stay in registers.
KERNEL void forces(int n, const double *x, double *along, double *across) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (i != j) {
        double pull = 1 / (x[j] - x[i]);
        along[i] += pull * x[j];
        across[i] += pull * pull;
      }
}

// The twin: each row also needs the one before it, as the same step left it.
KERNEL void neighbours(int n, double a[n][n]) {
  // STEPS-NOT: took snapshots
  for (int k = 0; k < n; k++)
    for (int i = 1; i < n; i++)
      for (int j = 0; j < n; j++)
        a[i][j] = a[i - 1][j] * 0.5 + a[k][j] * 0.25;
}

SETUP int main(void) {
  static const int sizes[] = {2, 3, 31, 32, 33, 64, 97, 130};
  for (int at = 0; at < COUNT(sizes); at++) {
    int n = sizes[at];
    TRY(paths(n, floats(n * n)));
    TRY(invert(n, doubles(n * n)));
    TRY(neighbours(n, doubles(n * n)));
  }
  TRY(forces(2001, doubles(2001), doubles(2001), doubles(2001)));
}
