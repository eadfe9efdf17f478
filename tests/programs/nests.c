// The shapes of nests: imperfect ones, runs of them, and one inside a loop that
// stays as it is.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 | FileCheck %s

#include "Inputs/harness.h"

// CHECK-DAG: @perfect ran fast
KERNEL void perfect(int n, int m, double *b, const double *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      b[i * m + j] = 2 * a[j * n + i];
}

// CHECK-DAG: @before_and_after ran fast
KERNEL void before_and_after(int n, int m, int p, double *c, const double *a,
                             const double *b, double *rows) {
  for (int i = 0; i < n; i++) {
    rows[i] = 1;
    for (int j = 0; j < m; j++) {
      c[i * m + j] *= 0.3;
      for (int k = 0; k < p; k++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
      rows[i] += c[i * m + j];
    }
    rows[i] *= 0.7;
  }
}

// CHECK-DAG: @sibling_loops ran fast
KERNEL void sibling_loops(int n, int m, double *y, double *t, const double *a,
                          const double *x) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++)
      t[i] += a[i * m + j] * x[j];
    for (int j = 0; j < m; j++)
      y[j] += a[i * m + j] * t[i];
  }
}

// CHECK-DAG: @run_of_nests ran fast
KERNEL void run_of_nests(int n, int m, double *b, double *sums,
                         const double *a) {
  for (int j = 0; j < m; j++)
    sums[j] = 0;
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      sums[j] += a[i * m + j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      b[i * m + j] = a[i * m + j] - sums[j];
}

// The second nest reads rows that the first writes later, so they can't be
// fused as they stand.
// CHECK-DAG: @unfusable_run ran fast
KERNEL void unfusable_run(int n, int m, double *c, double *b, const double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      b[i * m + j] = a[i * m + j] + 1;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      c[i * m + j] = b[(n - 1 - i) * m + j] * 3;
}

// The call keeps the outer loop out of the nest, to which t is a parameter.
// CHECK-DAG: @outer_counter ran fast
KERNEL void outer_counter(int n, int m, int steps, double *a) {
  for (int t = 0; t < steps; t++) {
    for (int j = 0; j < m; j++)
      for (int i = t + 1; i < n; i++)
        a[i * m + j] -= 0.1 * a[t * m + j];
    keepCells(F64, a, n * m);
  }
}

// The cell that is read is also written, halfway through the nest.
// CHECK-DAG: @from_diagonal ran fast
KERNEL void from_diagonal(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] = a[j * n + j] + 1;
}

// CHECK-DAG: @four_deep ran fast
KERNEL void four_deep(int n, int m, int p, int taps, float *out,
                      const float *in, const float *w) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        for (int l = 0; l < taps; l++)
          out[i * m + j] += w[k * taps + l] * in[(i + k) * (m + taps) + j + l];
}

SETUP static void trial(int n, int m, int p) {
  TRY(perfect(n, m, doubles(n * m), doubles(n * m)));
  TRY(before_and_after(n, m, p, doubles(n * m), doubles(n * p), doubles(p * m),
                       doubles(n)));
  TRY(sibling_loops(n, m, doubles(m), doubles(n), doubles(n * m), doubles(m)));
  TRY(run_of_nests(n, m, doubles(n * m), doubles(m), doubles(n * m)));
  TRY(unfusable_run(n, m, doubles(n * m), doubles(n * m), doubles(n * m)));
  TRY(outer_counter(n, m, p, doubles(n * m)));
  TRY(from_diagonal(n, doubles(n * n)));
  TRY(four_deep(n, m, p, 3, floats(n * m), floats((n + p) * (m + 3)),
                floats(p * 3)));
}

int main(void) { withAllSizes(trial); }
