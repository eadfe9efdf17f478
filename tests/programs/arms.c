// Stores that the arms of a branch on data make to one cell become one.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %if sse2 %{ %facet-cc -O3 -march=x86-64-v3 -c %s -o %t.o -Rpass=facet 2>&1 | FileCheck %s --check-prefix=WAVES %}

#include "Inputs/harness.h"

// LLVM spells the two addresses differently.
// CHECK-DAG: @distances ran fast only
KERNEL void distances(size_t n, size_t m, const int *a, const int *b, unsigned *restrict d) {
  // WAVES: :[[@LINE+1]]:3: remark: optimised: {{.*}}as a wavefront
  for (size_t j = 1; j < m; j++)
    for (size_t i = 1; i < n; i++)
      if (a[i - 1] == b[j - 1])
        d[i * m + j] = d[(i - 1) * m + (j - 1)];
      else
        d[i * m + j] = MIN(d[(i - 1) * m + j] + 1, MIN(d[i * m + (j - 1)] + 1, d[(i - 1) * m + (j - 1)] + 1));
}

// One way stores nothing, and another stores elsewhere.
// CHECK-DAG: @some_ways ran fast only
KERNEL void some_ways(int n, int m, const double *x, double *restrict y) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      if (x[i * m + j] > 0.5)
        y[2 * (i * m + j) + 1] = 1 / x[i * m + j];
      else if (x[i * m + j] > 0)
        y[2 * (i * m + j)] += sqrt(x[i * m + j]);
      else if (x[i * m + j] < -0.5)
        y[2 * i * m + 2 * j] = 3;
}

SETUP static void trial(int n, int m, int unused) {
  TRY(distances(n + 1, m + 1, words(n), words(m), words((n + 1) * (m + 1))));
  TRY(some_ways(n, m, doubles(n * m), doubles(2 * n * m)));
}

int main(void) {
  withPositiveSizes(trial);
  withSizes(trial, 70, 200, 0);
}
