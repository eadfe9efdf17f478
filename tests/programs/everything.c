// One kernel for each kind of generated code. The tests of other targets and modes run this too.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O3 -march=native --facet-parallel | FileCheck %s

#include "Inputs/harness.h"

// With -ffast-math, only results that no order can change are comparable.
#ifdef WHOLE_NUMBERS
typedef uint32_t real;
#define reals words
#else
typedef double real;
#define reals doubles
#endif

// CHECK-DAG: @product ran fast
KERNEL void product(int n, int m, int p, real *c, const real *a, const real *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i * m + j] += a[i * p + k] * b[j * p + k];
}

// CHECK-DAG: @substitution ran fast
KERNEL void substitution(int n, real *x, const real *l) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < i; k++)
      x[i] -= l[i * n + k] * x[k] / 16;
}

// CHECK-DAG: @time_steps ran fast
KERNEL void time_steps(int steps, int n, int m, real a[n][m], real b[n][m]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        a[i][j] = b[i][j];
  }
}

// CHECK-DAG: @nine_neighbours ran fast
KERNEL void nine_neighbours(int n, int m, real a[n][m]) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++)
      a[i][j] = (a[i - 1][j - 1] + a[i - 1][j] + a[i - 1][j + 1] + a[i][j - 1] + a[i][j] + a[i][j + 1] +
                 a[i + 1][j - 1] + a[i + 1][j] + a[i + 1][j + 1]) / 9;
}

// CHECK-DAG: @common_subsequence ran fast
KERNEL void common_subsequence(int n, int m, uint16_t d[n + 1][m + 1], const uint8_t *s, const uint8_t *t) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if ((s[i] & 3) == (t[j] & 3))
        d[i + 1][j + 1] = d[i][j] + 1;
      else
        d[i + 1][j + 1] = MAX(d[i][j + 1], d[i + 1][j]);
}

// CHECK-DAG: @shortest_paths ran fast
KERNEL void shortest_paths(int n, uint32_t d[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (d[i][k] + d[k][j] < d[i][j])
          d[i][j] = d[i][k] + d[k][j];
}

// CHECK-DAG: @work_space ran fast
KERNEL void intervals(int n, uint32_t d[n][n]) {
  for (int width = 1; width < n; width++)
    for (int i = 0; i + width < n; i++) {
      uint32_t most = 0;
      for (int k = i; k < i + width; k++)
        most = MAX(most, d[i][k] + d[k + 1][i + width]);
      d[i][i + width] = most;
    }
}

KERNEL void work_space(int n, int m, real a[n][m], real *row) {
  for (int i = 0; i < n; i++) {
    row[0] = a[i][0];
    for (int j = 1; j < m; j++)
      row[j] = row[j - 1] / 2 + a[i][j];
    for (int j = m - 2; j >= 0; j--)
      a[i][j] = a[i][j + 1] / 2 + row[j];
  }
}

// CHECK-DAG: @mirrored ran fast
KERNEL void mirrored(int n, int m, uint8_t *b, const uint8_t *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      b[i * m + j] ^= a[i * m + m - 1 - j];
}

// CHECK-DAG: @clamped ran fast
KERNEL void clamped(int n, int m, real *b, const real *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      b[i * m + j] = a[MAX(i - 1, 0) * m + j] + a[i * m + MIN(j + 2, m - 1)] * a[i * m + (j ? j - 1 : m - 1)];
}

// CHECK-DAG: @cut_window ran fast
KERNEL void cut_window(int n, int m, int reach, real *b, const real *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      real sum = 0;
      for (int x = -reach; x <= reach; x++)
        if (j + x >= 0 && j + x < m)
          sum += a[i * m + j + x];
      b[i * m + j] = sum * b[i * m + j];
    }
}

// CHECK-DAG: @in_rows ran fast
KERNEL void in_rows(int n, int m, real **a) {
  for (int j = 0; j < m; j++)
    for (int i = 1; i < n; i++)
      a[i][j] += a[i - 1][j];
}

SETUP static real **rowsOf(int n, int m) {
  static real *table[200];
  real *cells = reals(n * m);
  for (int i = 0; i < n; i++)
    table[i] = cells + i * m;
  return table;
}

SETUP static void trial(int n, int m, int p) {
  TRY(product(n, m, p, reals(n * m), reals(n * p), reals(p * m)));
  TRY(substitution(n, reals(n), reals(n * n)));
  TRY(time_steps(p, n, m, reals(n * m), reals(n * m)));
  TRY(nine_neighbours(n, m, reals(n * m)));
  TRY(common_subsequence(n, m, halves((n + 1) * (m + 1)), bytes(n), bytes(m)));
  TRY(shortest_paths(n, words(n * n)));
  TRY(intervals(n, words(n * n)));
  TRY(work_space(n, m, reals(n * m), reals(m)));
  TRY(mirrored(n, m, bytes(n * m), bytes(n * m)));
  TRY(clamped(n, m, reals(n * m), reals(n * m)));
  TRY(cut_window(n, m, p % 8, reals(n * m), reals(n * m)));
  TRY(in_rows(n, m, rowsOf(n, m)));
}

int main(void) {
  withPositiveSizes(trial);
  withSizes(trial, 131, 601, 67);
}
