// Plans that a user has written run as written, at every size, with the same bits.
// RUN: %trace -O2 -march=native --facet-plan=%S/Inputs/edited.plan | FileCheck %s
// CHECK-DAG: @product ran fast only
// CHECK-DAG: @smooth ran fast only

#include "../programs/Inputs/harness.h"

KERNEL void product(long n, double c[restrict][80], double a[restrict][80], double b[restrict][80]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

KERNEL void smooth(long steps, long n, double *a, double *b) {
  for (long t = 0; t < steps; t++) {
    for (long i = 0; i < n; i++)
      b[i] = (a[i] + a[i + 1] + a[i + 2]) / 3;
    for (long i = 0; i < n; i++)
      a[i + 1] = b[i] / 2;
  }
}

SETUP static void trial(int n, int m, int p) {
  TRY(product(n, doubles(n * 80), doubles(n * 80), doubles(n * 80)));
  TRY(smooth(p, m, doubles(m + 2), doubles(m)));
}

SETUP int main(void) { withPositiveSizes(trial); }
