// One block with two stores that want opposite orders; see also granularity.test.
// RUN: %force -O3 -march=native | FileCheck %s

#include "Inputs/harness.h"

// CHECK: @two_stores ran fast
KERNEL void two_stores(int n, double down[n][n], double along[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) {
      down[i][j] += down[i - 1][j];
      along[j][i] *= along[j - 1][i];
    }
}

SETUP static void trial(int n, int m, int p) { TRY(two_stores(n, doubles(n * n), doubles(n * n))); }

int main(void) { withAllSizes(trial); }
