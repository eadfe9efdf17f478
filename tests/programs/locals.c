// Several arrays that live within one iteration.
// RUN: %force -O3 -march=native -g | FileCheck %s
// RUN: %force -O2 --facet-parallel --facet-max-x86-level=1 | FileCheck %s

#include "Inputs/harness.h"

// CHECK-DAG: @two_rows ran fast only
KERNEL void two_rows(int n, int m, double *y, const double *x) {
  for (int i = 0; i < n; i++) {
    double twice[m], next[m];
    for (int j = 0; j < m; j++)
      twice[j] = x[j * n + i] * 2;
    for (int j = 0; j < m; j++)
      next[j] = x[j * n + i] + 1;
    for (int j = 0; j < m; j++)
      y[j * n + i] = twice[j] * twice[m - 1 - j] - next[j] * next[m - 1 - j];
  }
}

// Its source has changed by the time that the copy is read.
// CHECK-DAG: @saved ran fast only
KERNEL void saved(int n, int m, double *y) {
  for (int i = 0; i < n; i++) {
    double old[m];
    for (int j = 0; j < m; j++)
      old[j] = y[j * n + i];
    for (int j = 0; j < m; j++)
      y[j * n + i] += old[m - 1 - j];
  }
}

SETUP static void trial(int n, int m, int p) {
  TRY(two_rows(n, m, doubles(n * m), doubles(n * m)));
  TRY(saved(n, m, doubles(n * m)));
}

int main(void) {
  withSizes(trial, 2, 3, 0);
  withSizes(trial, 37, 21, 0);
}
