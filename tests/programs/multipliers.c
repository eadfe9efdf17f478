// Gaussian elimination is blocked wherever its multiplier goes, and a value that is left over costs no lanes.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %facet-cc -O3 -march=x86-64-v3 -Rpass=facet -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=REMARK

#include "Inputs/harness.h"

#define ELIMINATION(name, first, afterwards)                                                                           \
  KERNEL void name(int n, double a[n][n]) {                                                                            \
    for (int k = 0; k < n; k++)                                                                                        \
      for (int i = k + 1; i < n; i++) {                                                                                \
        double factor = a[i][k] / (a[k][k] + 4 * n);                                                                   \
        for (int j = first; j < n; j++)                                                                                \
          a[i][j] -= factor * a[k][j];                                                                                 \
        afterwards;                                                                                                    \
      }                                                                                                                \
  }

// REMARK: :[[#@LINE+1]]:1: remark: optimised: {{.*}}tiled for the cache{{.*}}unrolled and jammed
ELIMINATION(dropped, k + 1, )
// REMARK: :[[#@LINE+1]]:1: remark: optimised: {{.*}}tiled for the cache{{.*}}unrolled and jammed
ELIMINATION(cleared, k + 1, a[i][k] = 0)
// REMARK: :[[#@LINE+1]]:1: remark: optimised: {{.*}}tiled for the cache{{.*}}unrolled and jammed
ELIMINATION(kept, k + 1, a[i][k] = factor)
// REMARK: :[[#@LINE+1]]:1: remark: optimised: {{.*}}tiled for the cache{{.*}}unrolled and jammed
ELIMINATION(from_pivot, k, )
// CHECK-DAG: @from_pivot ran fast only
// CHECK-DAG: @dropped ran fast only
// CHECK-DAG: @cleared ran fast only
// CHECK-DAG: @kept ran fast only

// REMARK: :[[#@LINE+3]]:3: remark: optimised: {{.*}}vectorised the loop at line [[#@LINE+3]]
KERNEL double last_weight(int n, const double *x, double *restrict pull, double *restrict push) {
  double weight = 0;
  for (int i = 0; i < n; i++) {
    double first = 0, second = 0;
    for (int j = 0; j < n; j++) {
      weight = 1 / (1 + (x[i] - x[j]) * (x[i] - x[j]));
      first += weight * x[j];
      second -= weight;
    }
    pull[i] = first, push[i] = second;
  }
  return weight;
}
// CHECK-DAG: @last_weight ran fast only

SETUP static void trial(int n, int unused, int unusedToo) {
  TRY(dropped(n, doubles(n * n)));
  TRY(cleared(n, doubles(n * n)));
  TRY(from_pivot(n, doubles(n * n)));
  TRY(kept(n, doubles(n * n)));
  TRY(keepReal(last_weight(n, doubles(n), doubles(n), doubles(n))));
}

SETUP int main(void) {
  static const int sizes[] = {2, 9, 50, 211};
  for (int at = 0; at < COUNT(sizes); at++)
    withSizes(trial, sizes[at], 0, 0);
}
