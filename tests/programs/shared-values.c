// What the statements of one tile have in common is packed once, and work space gets strips that fit a cache.
// RUN: %force -O3 -march=native -ffp-contract=off | FileCheck %s
// RUN: %force -O2 --facet-parallel | FileCheck %s
// RUN: %facet-cc -O3 -march=x86-64-v3 -g -c %s -o %t.o --facet-print-plan --facet-process-unprofitable 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PLAN

#include "Inputs/harness.h"

// PLAN-LABEL: nest scaled_product loop
// PLAN-NOT: distribute
// PLAN: stage
// CHECK-DAG: @scaled_product ran fast only
KERNEL void scaled_product(int n, int m, int p, double re, double im, double *restrict c, const double *a,
                           const double *b) {
  for (int j = 0; j < n; j++)
    for (int k = 0; k < p; k++) {
      double x = re * b[2 * (j * p + k)] - im * b[2 * (j * p + k) + 1];
      double y = re * b[2 * (j * p + k) + 1] + im * b[2 * (j * p + k)];
      for (int i = 0; i < m; i++) {
        double u = a[2 * (k * m + i)] * re, v = a[2 * (k * m + i) + 1] * re;
        c[2 * (j * m + i)] += x * u - y * v;
        c[2 * (j * m + i) + 1] += x * v + y * u;
      }
    }
}

// The work space of a strip of rows fits a cache, where that of a strip of planes would not.
// PLAN-LABEL: nest transform loop
// PLAN: stage {{.*}}basis
// CHECK-DAG: @transform ran fast only
KERNEL void transform(int n, int m, int p, double a[n][m][p], const double basis[p][p], double *sum) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      for (int k = 0; k < p; k++) {
        sum[k] = 0;
        for (int l = 0; l < p; l++)
          sum[k] += a[i][j][l] * basis[l][k];
      }
      for (int k = 0; k < p; k++)
        a[i][j][k] = sum[k];
    }
}

SETUP static void trial(int n, int m, int p) {
  TRY(scaled_product(n, m, p, 0.7, -1.1, doubles(2 * n * m), doubles(2 * p * m), doubles(2 * n * p)));
  TRY(transform(n, m, p, doubles(n * m * p), doubles(p * p), doubles(p)));
}

int main(void) { withPositiveSizes(trial); }
