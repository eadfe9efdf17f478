// Sweeps over one colour of a chequerboard become plain strides. Their vectors store to no cell of the other colour.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 -fwrapv --facet-parallel | FileCheck %s
// RUN: %facet-cc -O2 -march=haswell -ffp-contract=off --facet-process-unprofitable --facet-parallel -c %s -o %t.o
// RUN: %facet-cc -O3 -march=x86-64-v4 -g -c %s -o %t.o --facet-process-unprofitable --facet-print-plan 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PLAN

#include "Inputs/harness.h"

#define RELAX(i, j) u[i][j] = 0.25f * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] - f[i][j])

// PLAN-LABEL: plan for both
// PLAN: S3: u[2*i1 + 2][2*i2 + 2] =
// PLAN: vectorise
// CHECK-DAG: @both ran fast only
KERNEL void both(int sweeps, int n, int m, double u[n][m], const double f[n][m]) {
  for (int s = 0; s < sweeps; s++)
    for (int colour = 0; colour < 2; colour++)
      for (int i = 1; i < n - 1; i++)
        for (int j = 1 + (i + colour) % 2; j < m - 1; j += 2)
          RELAX(i, j);
}

// PLAN-LABEL: plan for rolled
// PLAN: S3: u[2*i1 + 2][2*i2 + {{[12]}}] =
// CHECK-DAG: @rolled ran fast
KERNEL void rolled(int halves, int n, int m, float u[n][m], const float f[n][m]) {
  for (int half = 0; half < halves; half++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1 + ((i ^ half) & 1); j < m - 1; j += 2)
        RELAX(i, j);
}

// A negative sum has the remainder -1, which is no colour.
KERNEL void signed_sum(int n, int m, double u[n][m], const double f[n][m]) {
  for (int colour = -n; colour < 0; colour++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 2 + (i + colour) % 2; j < m - 1; j += 2)
        RELAX(i, j);
}

// CHECK-DAG: @block ran fast
KERNEL void block(int n, int m, float u[n][n][m]) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      for (int k = 1 + (i + j) % 2; k < m - 1; k += 2)
        u[i][j][k] = (u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] + u[i][j + 1][k] + u[i][j][k - 1]) / 5;
}

// Its cells are a union of strided sets, whose exact limits isl cannot be trusted to give up on.
KERNEL void shrinking(int n, int m, double *restrict c, const double *restrict b) {
  for (int t = 0; t < m % 5; t++)
    for (int i = 1 + t; i < n - 1; i++)
      for (int j = 1 + ((i ^ t) & 1); j < m - 1; j += 2)
        if (b[i * m + j] > .5)
          c[i * m + j] = sqrt(t & 1) - c[i * m + j - 1] * c[(i - 1) * m + j];
}

// CHECK-DAG: @every_nth ran fast only
KERNEL void every_nth(int n, int m, int pitch, uint8_t *a, double *b, const float *from) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++)
      a[i * pitch + 3 * j] += from[i * m + j] > 0;
    for (int j = 0; j < m; j++)
      b[i * pitch + 4 * j] = from[i * m + j];
  }
}

SETUP static void trial(int n, int m, int halves) {
  TRY(both(3, n, m, doubles(n * m), doubles(n * m)));
  TRY(rolled(halves, n, m, floats(n * m), floats(n * m)));
  TRY(signed_sum(n, m, doubles(n * m), doubles(n * m)));
  TRY(block(n, m, floats(n * n * m)));
  TRY(shrinking(n, m, doubles(n * m), doubles(n * m)));
  int last = (n - 1) * 4 * m;
  TRY(every_nth(n, m, 4 * m, bytes(last + 3 * m - 2), doubles(last + 4 * m - 3), floats(n * m)));
}

int main(void) {
  for (int halves = 1; halves <= 4; halves++) {
    withSizes(trial, 6, 7, halves);
    withSizes(trial, 9, 66, halves);
    withSizes(trial, 14, 301, halves);
  }
}
