// The ways to lay out an array and to subscript it.
// RUN: %force -O3 -march=native | FileCheck %s

#include "Inputs/harness.h"

enum { Side = 72 };

double globalA[Side][Side], globalB[Side][Side], globalC[Side][Side];

// CHECK-DAG: @globals ran fast
KERNEL void globals(void) {
  for (int i = 0; i < Side; i++)
    for (int j = 0; j < Side; j++)
      for (int k = 0; k < Side; k++)
        globalC[i][j] += globalA[i][k] * globalB[k][j];
}

// CHECK-DAG: @fixed_rows ran fast
KERNEL void fixed_rows(int n, int m, double b[][Side], double a[][Side]) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      b[i][j] += a[j][i];
}

// The exact ends of `a` are a hard problem in integer programming.
// CHECK-DAG: @backwards_in_threes ran fast
KERNEL void backwards_in_threes(size_t n, size_t m, size_t p, size_t first,
                                double b[][49], double a[][49][301]) {
  for (size_t j = p; j >= 3;) {
    j -= 3;
    for (size_t k = 3; k < m; k++)
      for (size_t l = first; l < n; l++)
        b[k][l] += a[k][l][j];
  }
}

// CHECK-DAG: @variable_length ran fast
KERNEL void variable_length(int n, int m, int p, double c[n][m], double a[n][p],
                            double b[p][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i][j] += a[i][k] * b[k][j];
}

// CHECK-DAG: @variable_length_3d ran fast
KERNEL void variable_length_3d(int n, int m, int p, float b[n][m][p],
                               float a[p][m][n]) {
  for (int k = 0; k < p; k++)
    for (int j = 0; j < m; j++)
      for (int i = 0; i < n; i++)
        b[i][j][k] += a[k][j][i];
}

// The padding at the end of each row must stay as it is.
// CHECK-DAG: @leading_dimensions ran fast
KERNEL void leading_dimensions(int n, int m, int p, double *c, int ldc,
                               const double *a, int lda, const double *b,
                               int ldb) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i * ldc + j] += a[i * lda + k] * b[k * ldb + j];
}

// CHECK-DAG: @flat_3d ran fast
KERNEL void flat_3d(int n, int m, int p, double *a) {
  for (int k = 0; k < p; k++)
    for (int j = 0; j < m; j++)
      for (int i = 1; i < n; i++)
        a[(i * m + j) * p + k] += a[((i - 1) * m + j) * p + k];
}

// CHECK-DAG: @moving_pointers ran fast
KERNEL void moving_pointers(int n, int m, double *sums, const double *a) {
  for (int j = 0; j < m; j++) {
    const double *cell = a + j;
    for (int i = 0; i < n; i++, cell += m)
      sums[j] += *cell;
  }
}

// CHECK-DAG: @reversed_and_spaced ran fast
KERNEL void reversed_and_spaced(int n, int m, float *b, const float *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      b[i * m + (m - 1 - j)] = a[(n - 1 - i) * 2 * m + 2 * j + 1];
}

typedef struct {
  double re, im;
} Complex;

// CHECK-DAG: @records ran fast
KERNEL void records(int n, int m, Complex *y, const Complex *a,
                    const Complex *x) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      Complex u = a[i * m + j], v = x[i];
      y[j].re += u.re * v.re - u.im * v.im;
      y[j].im += u.re * v.im + u.im * v.re;
    }
}

// CHECK-DAG: @contiguous_or_strided ran fast
KERNEL void contiguous_or_strided(long n, long m, double *y, long step,
                                  const double *a) {
  for (long j = 0; j < m; j++)
    if (step == 1)
      for (long i = 0; i < n; i++)
        y[i] += a[i * m + j];
    else
      for (long i = 0; i < n; i++)
        y[i * step] -= a[i * m + j];
}

SETUP static void trial(int n, int m, int p) {
  TRY(fixed_rows(n, m, doubles(n * Side), doubles(m * Side)));
  TRY(variable_length(n, m, p, doubles(n * m), doubles(n * p), doubles(p * m)));
  TRY(variable_length_3d(n, m, p, floats(n * m * p), floats(n * m * p)));
  TRY(leading_dimensions(n, m, p, doubles(n * (m + 3) - 3), m + 3,
                         doubles(n * (p + 1) - 1), p + 1, doubles(p * m), m));
  TRY(flat_3d(n, m, p, doubles(n * m * p)));
  // The last increment of the pointer needs a row to land in.
  TRY(moving_pointers(n, m, doubles(m), doubles((n + 1) * m)));
  TRY(reversed_and_spaced(n, m, floats(n * m), floats(2 * n * m)));
  TRY(contiguous_or_strided(n, m, doubles(n), 1, doubles(n * m)));
  TRY(contiguous_or_strided(n, m, doubles(2 * n), 2, doubles(n * m)));
  TRY(records(n, m, doubles(2 * m), doubles(2 * n * m), doubles(2 * n)));
}

SETUP int main(void) {
  adopt(F64, globalA, Side * Side);
  adopt(F64, globalB, Side * Side);
  adopt(F64, globalC, Side * Side);
  globals();
  report("globals");
  TRY(backwards_in_threes(49, 6, 301, 2, doubles(6 * 49), doubles(6 * 49 * 301)));
  withPositiveSizes(trial);
}
