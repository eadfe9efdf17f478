// The guard's test of size: a tiny call runs the original, unless the test is
// dropped.
// RUN: %trace --cases tiny,large -O3 -march=native | FileCheck %s
// RUN: %force --cases tiny -O3 -march=native | FileCheck %s --check-prefix=FORCED

#include "Inputs/harness.h"

// CHECK-DAG: tiny: @product ran original only
// CHECK-DAG: large: @product ran fast only
// FORCED-DAG: tiny: @product ran fast only
KERNEL void product(int n, int m, int p, double *c, const double *a,
                    const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// CHECK-DAG: tiny: @column_sums ran original only
// CHECK-DAG: large: @column_sums ran fast only
// FORCED-DAG: tiny: @column_sums ran fast only
KERNEL void column_sums(int n, int m, double *sums, const double *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      sums[j] += a[i * m + j];
}

SETUP static void trial(int n, int m, int p) {
  TRY(product(n, m, p, doubles(n * m), doubles(n * p), doubles(p * m)));
  TRY(column_sums(n, m, doubles(m), doubles(n * m)));
}

int main(int argc, char **argv) {
  if (isCase(argc, argv, "tiny"))
    withSizes(trial, 2, 2, 2);
  if (isCase(argc, argv, "large"))
    withSizes(trial, 700, 600, 64);
}
