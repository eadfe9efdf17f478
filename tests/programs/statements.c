// What a statement may hold: block moves, calls, and branches on data.
// RUN: %force -O3 -march=native | FileCheck %s

#include "Inputs/harness.h"

// CHECK-DAG: @cleared_rows ran fast
KERNEL void cleared_rows(int n, int m, int p, double *c, const double *a,
                         const double *b) {
  for (int i = 0; i < n; i++) {
    memset(&c[i * m], 0, m * sizeof *c);
    for (int k = 0; k < p; k++)
      for (int j = 0; j < m; j++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
  }
}

// CHECK-DAG: @rows_of_a_byte ran fast
KERNEL void rows_of_a_byte(int n, int m, uint32_t *b, const uint32_t *a) {
  for (int i = 0; i < n; i++) {
    memset(&b[i * m], 0x81, m * sizeof *b);
    for (int j = 1; j < m; j++)
      b[i * m + j] += a[j * n + i];
  }
}

// CHECK-DAG: @copied_rows ran fast
KERNEL void copied_rows(int n, int m, int p, float *c, const float *bias,
                        const float *a, const float *b) {
  for (int i = 0; i < n; i++) {
    memcpy(&c[i * m], bias, m * sizeof *c);
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
  }
}

__attribute__((noinline, const)) double smooth(double x) {
  return x * x * (3 - 2 * x);
}

// CHECK-DAG: @pure_call ran fast
KERNEL void pure_call(int n, int m, double *sums, const double *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      sums[j] += smooth(a[i * m + j]);
}

// CHECK-DAG: @exact_libm ran fast
KERNEL void exact_libm(int n, int m, double *b, const double *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      double x = a[i * m + j];
      b[i * m + j] = fmin(fabs(x), 0.5) + copysign(floor(9 * x), b[i * m + j]);
    }
}

// A vector library would round these differently.
// CHECK-DAG: @rounded_libm ran fast
KERNEL void rounded_libm(int n, int m, double *sums, const double *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      sums[j] += sin(a[i * m + j]) * tanh(a[i * m + j]);
}

// Only the first product may be fused with its addition.
// CHECK-DAG: @fused_and_unfused ran fast
KERNEL void fused_and_unfused(int n, int m, double *fused, double *unfused,
                              const double *a, const double *x) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      fused[j] += a[i * m + j] * x[i];
      double product = a[i * m + j] * x[i];
      unfused[j] += product;
    }
}

// CHECK-DAG: @two_branches ran fast
KERNEL void two_branches(int n, int m, double *above, double *below,
                         const double *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      double x = a[i * m + j];
      if (x > 0.3)
        above[j] += x;
      else if (x < -0.3)
        below[i * m + j] = x * x;
    }
}

// CHECK-DAG: @clamp ran fast
KERNEL void clamp(int n, int m, double limit, double *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      if (a[i * m + j] > limit)
        a[i * m + j] = limit;
}

// CHECK-DAG: @divide_unless_zero ran fast
KERNEL void divide_unless_zero(int n, int m, uint32_t *a, const uint32_t *d) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      if (d[i * m + j] != 0)
        a[i * m + j] /= d[i * m + j];
}

SETUP static void trial(int n, int m, int p) {
  int cells = n * m;
  TRY(cleared_rows(n, m, p, doubles(cells), doubles(n * p), doubles(p * m)));
  TRY(rows_of_a_byte(n, m, words(cells), words(cells)));
  TRY(copied_rows(n, m, p, floats(cells), floats(m), floats(n * p),
                  floats(p * m)));
  TRY(pure_call(n, m, doubles(m), doubles(cells)));
  TRY(exact_libm(n, m, doubles(cells), doubles(cells)));
  TRY(rounded_libm(n, m, doubles(m), doubles(cells)));
  TRY(fused_and_unfused(n, m, doubles(m), doubles(m), doubles(cells),
                        doubles(n)));
  TRY(two_branches(n, m, doubles(m), doubles(cells), doubles(cells)));
  TRY(clamp(n, m, 0.2, doubles(cells)));
  // No cell is above this limit, so none may be stored to.
  TRY(clamp(n, m, 2, readOnly(doubles(cells))));
  TRY(divide_unless_zero(n, m, words(cells), words(cells)));
}

int main(void) { withAllSizes(trial); }
