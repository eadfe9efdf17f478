// A product has a version for small blocks, beside those for large and for thin ones.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %facet-cc -O3 -march=x86-64-v4 -g -c %s -o %t.o --facet-print-plan 2>&1 | FileCheck %s --check-prefix=PLAN

#include "Inputs/harness.h"

// PLAN: nest product loop 1
// PLAN: version {{[0-9]+}} < {{[a-z]}} + {{[a-z]}} + {{[a-z]}}
// PLAN: 1.1: stage b
// PLAN-NOT: 1.2: stage
// CHECK-DAG: @product ran fast only
KERNEL void product(int n, int m, int p, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < p; k++)
      for (int j = 0; j < m; j++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// There are fewer planes than the sum has copies.
// CHECK-DAG: @over_planes ran fast only
KERNEL void over_planes(int planes, int h, int w, float *sums, const float *cells) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int c = 0; c < planes; c++)
        sums[y * w + x] += cells[(c * h + y) * w + x] * cells[(c * h + y) * w + x];
}

SETUP static void trial(int n, int m, int p) {
  TRY(product(n, m, p, doubles(n * m), doubles(n * p), doubles(p * m)));
  TRY(over_planes(p % 7 + 1, n, 4 * m, floats(n * 4 * m), floats((p % 7 + 1) * n * 4 * m)));
}

int main(void) {
  for (int size = 13; size < 70; size += 5)
    withSizes(trial, size, size + 2, size - 1);
  withSizes(trial, 1, 16, 1);
  withSizes(trial, 170, 13, 9);
}
