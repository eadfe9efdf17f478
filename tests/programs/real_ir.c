// What compilers leave in the IR: mixed types, moves, unrolled and peeled loops, switches and hints.
// RUN: %force -O3 -march=native -g -fno-strict-aliasing | FileCheck %s
// RUN: %force -O2 -fno-strict-aliasing | FileCheck %s

#include "Inputs/harness.h"
#include <complex.h>

// CHECK-DAG: @mixed_types ran fast
KERNEL void mixed_types(int n, int m, uint32_t *a) {
  for (int j = 0; j < m; j++)
    for (int i = 1; i < n; i++)
      a[i * m + j] += ((uint8_t *)&a[(i - 1) * m + j])[1] + ((uint16_t *)&a[i * m + j])[1];
}

// CHECK-DAG: @move_up ran fast
KERNEL void move_up(int n, int m, double *a, const double *x) {
  for (int i = 0; i < n; i++) {
    memmove(&a[i * m + 1], &a[i * m], (m - 1) * sizeof *a);
    for (int j = 0; j < m; j++)
      a[i * m + j] += x[j * n + i];
  }
}

// CHECK-DAG: @move_down ran fast
KERNEL void move_down(int n, int m, double *a, const double *x) {
  for (int i = 0; i < n; i++) {
    memmove(&a[i * m], &a[i * m + 1], (m - 1) * sizeof *a);
    for (int j = 0; j < m; j++)
      a[i * m + j] += x[j * n + i];
  }
}

// CHECK-DAG: @move_across ran fast
KERNEL void move_across(int n, int m, double *a, const double *x) {
  for (int i = 0; i < n; i++) {
    memmove(&a[i * m], x, m * sizeof *a);
    for (int j = 0; j < m; j++)
      a[i * m + j] += x[j * n + i];
  }
}

// CHECK-DAG: @unrolled ran fast
KERNEL void unrolled(int n, int m, float *b, const float *a, const float *w) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
#pragma unroll
      for (int k = 0; k < 9; k++)
        b[i * m + j] += w[k] * a[(i + k / 3) * (m + 2) + j + k % 3];
}

// CHECK-DAG: @peeled ran fast
KERNEL void peeled(int n, int m, double *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      a[i * m + j] *= i == 0 ? 2 : a[(i - 1) * m + j];
}

// CHECK-DAG: @divided ran fast
KERNEL void divided(int n, int m, double *b, const double *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      b[(i / 2) * m + j] += a[i * m + j] * a[i % 3];
}

// CHECK-DAG: @switched ran fast
KERNEL void switched(int n, int m, double *b, const uint8_t *kinds) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      switch (kinds[i * m + j] & 7) {
      case 0: b[i * m + j] *= 3; break;
      case 2: b[i * m + j] -= 1; // and on
      case 5: b[i * m + j] /= 7; break;
      }
}

// CHECK-DAG: @hinted ran fast
KERNEL void hinted(int n, int m, double *b, const double *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      double old = b[i * m + j];
      __builtin_assume(old < 2);
      b[i * m + j] = old * a[i * m + j];
    }
}

// CHECK-DAG: @swapped ran fast
KERNEL void swapped(int steps, int n, int m, double *from, double *to) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        to[i * m + j] = from[(i - 1) * m + j] + from[(i + 1) * m + j] - from[i * m + j - 1] * from[i * m + j + 1];
    double *old = from;
    from = to;
    to = old;
  }
}

// CHECK-DAG: @by_parity ran fast
KERNEL void by_parity(int steps, int m, double u[2][m]) {
  for (int t = 0; t < steps; t++)
    for (int j = 1; j < m - 1; j++)
      u[(t + 1) % 2][j] = 0.5 * (u[t % 2][j - 1] + u[t % 2][j + 1]);
}

// CHECK-DAG: @complex_product ran fast
KERNEL void complex_product(int n, int m, int p, double complex *c, const double complex *a,
                            const double complex *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// CHECK-DAG: @complex_quotient ran fast
KERNEL void complex_quotient(int n, int m, float complex *b, const float complex *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      b[i * m + j] = b[i * m + j] * a[j] / a[i * m + j];
}

/// Infinite parts make a product's first result NaN, which the library then mends.
SETUP static void *withInfinity(int count) {
  double *parts = doubles(2 * count);
  if (count)
    parts[0] = parts[1] = INFINITY;
  return parts;
}

SETUP static void trial(int n, int m, int p) {
  TRY(mixed_types(n, m, words(n * m)));
  TRY(move_up(n, m, doubles(n * m), doubles(n * m)));
  TRY(move_down(n, m, doubles(n * m), doubles(n * m)));
  TRY(move_across(n, m, doubles(n * m), doubles(n * m)));
  TRY(unrolled(n, m, floats(n * m), floats((n + 2) * (m + 2)), floats(9)));
  TRY(peeled(n, m, doubles(n * m)));
  TRY(divided(n, m, doubles(n * m), doubles(n * m + 3)));
  TRY(switched(n, m, doubles(n * m), bytes(n * m)));
  TRY(hinted(n, m, doubles(n * m), doubles(n * m)));
  TRY(swapped(p, n, m, doubles(n * m), doubles(n * m)));
  TRY(by_parity(p, m, doubles(2 * m)));
  TRY(complex_product(n, m, p, doubles(2 * n * m), withInfinity(n * p), withInfinity(p * m)));
  TRY(complex_quotient(n, m, floats(2 * n * m), floats(2 * n * m)));
}

int main(void) { withPositiveSizes(trial); }
