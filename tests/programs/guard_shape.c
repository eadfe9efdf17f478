// The guard's test that distinct subscripts mean distinct cells. Inside, a row
// is as long as its stride; outside, it is one element longer.
// RUN: %force --cases inside,outside -O3 -march=native | FileCheck %s

#include "Inputs/harness.h"

// CHECK-DAG: inside: @long_rows ran fast only
// CHECK-DAG: outside: @long_rows ran original only
KERNEL void long_rows(int n, int m, int ld, double *b, const double *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      b[i * ld + j] = 0.5 * b[i * ld + j] + a[i * m + j];
}

// CHECK-DAG: inside: @early_start ran fast only
// CHECK-DAG: outside: @early_start ran original only
KERNEL void early_start(int n, int first, int ld, double *b) {
  for (int j = first; j < ld; j++)
    for (int i = 1; i < n; i++)
      b[i * ld + j] = 0.5 * b[i * ld + j] + j;
}

// It is a read of the written array that reaches into the next row.
// CHECK-DAG: inside: @long_read ran fast only
// CHECK-DAG: outside: @long_read ran original only
KERNEL void long_read(int n, int m, int ld, double *b) {
  for (int j = 0; j < m - 1; j++)
    for (int i = 0; i < n; i++)
      b[i * ld + j] += b[i * ld + j + 1];
}

// CHECK-DAG: inside: @tall_planes ran fast only
// CHECK-DAG: outside: @tall_planes ran original only
KERNEL void tall_planes(int n, int m, int p, int rows, double *b) {
  for (int k = 0; k < p; k++)
    for (int j = 0; j < m; j++)
      for (int i = 0; i < n; i++)
        b[(i * rows + j) * p + k] = 0.5 * b[(i * rows + j) * p + k] + j;
}

// The rows of an array that is only read may overlap.
// CHECK-DAG: inside: @only_read ran fast only
// CHECK-DAG: outside: @only_read ran fast only
KERNEL void only_read(int n, int m, int ld, double *sums, const double *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      sums[j] += a[i * ld + j];
}

SETUP static void trial(int n, int ld, int excess) {
  int m = ld + excess, span = (n - 1) * ld + m;
  TRY(long_rows(n, m, ld, doubles(span), doubles(n * m)));
  TRY(early_start(n, -excess, ld, doubles(n * ld)));
  TRY(long_read(n, m, ld, doubles(span)));
  TRY(tall_planes(n, m, 9, ld, doubles(span * 9)));
  TRY(only_read(n, m, ld, doubles(m), doubles(span)));
}

SETUP int main(int argc, char **argv) {
  int excess = isCase(argc, argv, "outside");
  withSizes(trial, 3, 4, excess);
  withSizes(trial, 19, 37, excess);
  if (excess) {
    TRY(long_rows(19, 37, 0, doubles(37), doubles(19 * 37)));
    TRY(long_rows(19, 37, -36, (double *)doubles(18 * 36 + 37) + 18 * 36,
                  doubles(19 * 37)));
  }
}
