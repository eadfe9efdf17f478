// Iteration domains: starts, strides, directions, bounds and affine conditions.
// RUN: %force -O3 -march=native | FileCheck %s

#include "Inputs/harness.h"

// CHECK-DAG: @any_start ran fast
KERNEL void any_start(int n, int m, int first, double *b, const double *a) {
  for (int j = first; j < m; j++)
    for (int i = -2; i <= n - 3; i++)
      b[(i + 2) * m + j] += a[(i + 2) * m + j];
}

// CHECK-DAG: @strided ran fast
KERNEL void strided(int n, int m, double *b, const double *a) {
  for (int j = 1; j < m; j += 3)
    for (int i = 0; i < n; i += 2)
      b[i * m + j] += a[i * m + j - 1];
}

// CHECK-DAG: @downwards ran fast
KERNEL void downwards(int n, int m, double *a) {
  for (int j = m - 1; j >= 0; j--)
    for (int i = n - 2; i >= 0; i--)
      a[i * m + j] += 0.5 * a[(i + 1) * m + j];
}

// The sum must be taken from the last term to the first.
// CHECK-DAG: @downwards_strided ran fast
KERNEL void downwards_strided(int n, int m, double *sums, const double *a) {
  for (int j = 0; j < m; j++)
    for (int i = n - 1; i >= 0; i -= 3)
      sums[j] += a[i * m + j];
}

// CHECK-DAG: @lower_triangle ran fast
KERNEL void lower_triangle(int n, int p, double *c, const double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < p; k++)
        c[i * n + j] += a[i * p + k] * a[j * p + k];
}

// CHECK-DAG: @triangular_sum ran fast
KERNEL void triangular_sum(int n, int m, double *c, const double *a,
                           const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = i + 1; k < n; k++)
        c[i * m + j] += a[i * n + k] * b[k * m + j];
}

// CHECK-DAG: @band ran fast
KERNEL void band(int n, int m, int width, double *y, const double *a,
                 const double *x) {
  for (int i = 0; i < n; i++)
    for (int j = MAX(0, i - width); j < MIN(m, i + width + 1); j++)
      y[i] += a[i * m + j] * x[j];
}

// CHECK-DAG: @blocked_by_hand ran fast
KERNEL void blocked_by_hand(int n, int m, double *b, const double *a) {
  for (int block = 0; block < n; block += 16)
    for (int j = 0; j < m; j++)
      for (int i = block; i < MIN(block + 16, n); i++)
        b[j * n + i] = a[i * m + j];
}

// CHECK-DAG: @if_else ran fast
KERNEL void if_else(int n, int m, double *b, double *c, const double *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      if (i + 2 * j < n)
        b[i * m + j] += a[i * m + j];
      else if (i != j)
        c[i * m + j] = 1;
}

// Without their conditions the reads would leave the array.
// CHECK-DAG: @borders ran fast
KERNEL void borders(int n, int m, double *b, const double *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      if (i > 0 && j > 0)
        b[i * m + j] += a[(i - 1) * m + j - 1];
      if (i + 1 < n)
        b[i * m + j] -= a[(i + 1) * m + j];
    }
}

// CHECK-DAG: @chequered ran fast
KERNEL void chequered(int n, int m, double *a) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++)
      if ((i + j) % 2 == 0)
        a[i * m + j] = 0.5 * (a[(i - 1) * m + j] + a[i * m + j - 1]);
}

SETUP static void trial(int n, int m, int p) {
  TRY(any_start(n, m, p, doubles(n * m), doubles(n * m)));
  TRY(strided(n, m, doubles(n * m), doubles(n * m)));
  TRY(downwards(n, m, doubles(n * m)));
  TRY(downwards_strided(n, m, doubles(m), doubles(n * m)));
  TRY(lower_triangle(n, p, doubles(n * n), doubles(n * p)));
  TRY(triangular_sum(n, m, doubles(n * m), doubles(n * n), doubles(n * m)));
  TRY(band(n, m, p, doubles(n), doubles(n * m), doubles(m)));
  TRY(blocked_by_hand(n, m, doubles(n * m), doubles(n * m)));
  TRY(if_else(n, m, doubles(n * m), doubles(n * m), doubles(n * m)));
  TRY(borders(n, m, doubles(n * m), doubles(n * m)));
  TRY(chequered(n, m, doubles(n * m)));
}

int main(void) { withAllSizes(trial); }
