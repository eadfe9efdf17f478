// Loops that count a flat index from the start of a row, or down a column.
// RUN: %force -O3 -march=native --cases usual,ragged | FileCheck %s
// RUN: %force -O2 --cases usual,ragged | FileCheck %s

#include "Inputs/harness.h"

// CHECK-DAG: usual: @along_rows ran fast only
KERNEL void along_rows(int n, int m, float *a) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int at = i * m; at < i * m + m; at++)
      a[at] = sum += a[at];
  }
}

// CHECK-DAG: usual: @down_columns ran fast only
// With more starts than a row has cells, the later walks are shorter.
// CHECK-DAG: ragged: @down_columns ran original only
KERNEL void down_columns(int starts, int n, int m, float *a) {
  for (int j = 0; j < starts; j++) {
    float sum = 0;
    for (int at = j; at < n * m; at += m)
      a[at] = sum += a[at];
  }
}

// CHECK-DAG: usual: @to_the_last ran fast only
// CHECK-DAG: ragged: @to_the_last ran original only
KERNEL void to_the_last(long starts, long n, long m, double *restrict sums, const double *a) {
  for (long j = 1; j <= starts; j++)
    for (long at = j; at <= n * m; at += m)
      sums[j - 1] += a[at - 1];
}

SETUP static void run(int n, int m, int p) {
  TRY(along_rows(n, m, floats(n * m)));
  TRY(down_columns(m, n, m, floats(n * m)));
  TRY(down_columns(MIN(p, m), n, m, floats(n * m)));
  TRY(to_the_last(m, n, m, doubles(m), doubles(n * m)));
}

SETUP int main(int argc, char **argv) {
  if (isCase(argc, argv, "usual")) {
    withPositiveSizes(run);
  } else {
    TRY(down_columns(21, 9, 20, floats(9 * 20)));
    TRY(to_the_last(21, 9, 20, doubles(21), doubles(9 * 20)));
  }
}
