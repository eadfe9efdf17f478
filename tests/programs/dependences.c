// Nests whose dependences allow some orders and forbid others.
// RUN: %force -O3 -march=native | FileCheck %s

#include "Inputs/harness.h"

// CHECK-DAG: @interchangeable ran fast
KERNEL void interchangeable(int n, int m, double a[n][m]) {
  for (int j = 1; j < m; j++)
    for (int i = 1; i < n; i++)
      a[i][j] += 0.5 * a[i - 1][j - 1];
}

// The twin of the above: interchange would reverse its dependence.
// CHECK-DAG: @not_interchangeable ran fast
KERNEL void not_interchangeable(int n, int m, double a[n][m]) {
  for (int j = 1; j < m; j++)
    for (int i = 0; i < n - 1; i++)
      a[i][j] += 0.5 * a[i + 1][j - 1];
}

// CHECK-DAG: @statements_in_a_cycle ran fast
KERNEL void statements_in_a_cycle(int n, int m, double a[n][m],
                                  double b[n][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 1; j < m; j++) {
      a[i][j] += 0.5 * b[i][j - 1];
      b[i][j] -= 0.5 * a[i][j];
    }
}

// CHECK-DAG: @jacobi ran fast
KERNEL void jacobi(int n, int m, int steps, double a[n][m], double b[n][m]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        b[i][j] =
            0.25 * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        a[i][j] = b[i][j];
  }
}

// CHECK-DAG: @seidel ran fast
KERNEL void seidel(int n, int m, int steps, double a[n][m]) {
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        a[i][j] =
            0.25 * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]);
}

// CHECK-DAG: @substitution ran fast
KERNEL void substitution(int n, int m, double x[n][m], double l[n][n]) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      for (int k = 0; k < i; k++)
        x[i][j] -= l[i][k] * x[k][j];
      x[i][j] /= l[i][i];
    }
}

// CHECK-DAG: @cholesky ran fast
KERNEL void cholesky(int n, double a[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        a[i][j] -= a[i][k] * a[j][k];
      a[i][j] /= a[j][j];
    }
    for (int k = 0; k < i; k++)
      a[i][i] -= a[i][k] * a[i][k];
    a[i][i] = sqrt(a[i][i]);
  }
}

// Sums wrap, so the pivot row and column change within a step.
// CHECK-DAG: @shortest_paths ran fast
KERNEL void shortest_paths(int n, uint32_t d[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        d[i][j] = MIN(d[i][j], d[i][k] + d[k][j] - 1);
}

/// A matrix with a dominant diagonal, on which the solvers stay finite.
SETUP static void *dominant(int n) {
  double *a = doubles(n * n);
  for (int i = 0; i < n; i++)
    a[i * n + i] += n + 1;
  return a;
}

SETUP static void trial(int n, int m, int p) {
  TRY(interchangeable(n, m, doubles(n * m)));
  TRY(not_interchangeable(n, m, doubles(n * m)));
  TRY(statements_in_a_cycle(n, m, doubles(n * m), doubles(n * m)));
  TRY(jacobi(n, m, p, doubles(n * m), doubles(n * m)));
  TRY(seidel(n, m, p, doubles(n * m)));
  TRY(substitution(n, m, doubles(n * m), dominant(n)));
  TRY(cholesky(n, dominant(n)));
  TRY(shortest_paths(n, words(n * n)));
}

int main(void) {
  withPositiveSizes(trial);
  withSizes(trial, 270, 301, 9);
}
