// Plans that the search would not choose.
// RUN: %trace -O2 -march=native --facet-plan=%S/Inputs/unusual.plan | FileCheck %s

#include "../programs/Inputs/harness.h"

// A scalar passes between the statements of a wavefront.
// CHECK-DAG: @table ran fast only
KERNEL void table(int n, int m, double a[][200], double b[][200], double c[][200]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) {
      double t = a[i - 1][j] / (a[i][j - 1] + 3);
      a[i][j] = t + b[i][j];
      c[i][j] = t * 2;
    }
}

// The tile's loop goes on far beyond the statement whose operand is packed.
// CHECK-DAG: @first_few ran fast and original
KERNEL void first_few(int n, int m, int p, int few, double c[][200], double d[][200], double *a, double *b,
                      double e[][200]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++) {
        c[i][j] += a[i + k] * b[k + j];
        if (k < few)
          d[i][j] += a[k] * e[k][j];
      }
}

SETUP static void trial(int n, int m, int p) {
  TRY(table(n, m, doubles(n * 200), doubles(n * 200), doubles(n * 200)));
  TRY(first_few(2, m, p, 3, doubles(400), doubles(400), doubles(p + 2), doubles(p + m), doubles(600)));
}

SETUP int main(void) {
  withSizes(trial, 50, 32, 3000);
  withSizes(trial, 50, 32, 300000);
}
