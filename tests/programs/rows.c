// Arrays whose rows are found in a table of pointers, and the check that the rows lie apart.
// RUN: %force -O3 -march=native --cases apart,shared,touching | FileCheck %s
// RUN: %force -O2 --cases apart,shared,touching | FileCheck %s

#include "Inputs/harness.h"

// CHECK-DAG: apart: @product ran fast only
// CHECK-DAG: shared: @product ran original only
// CHECK-DAG: touching: @product ran original only
KERNEL void product(int n, int m, int p, double **c, double **a, double **b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i][j] += a[i][k] * b[k][j];
}

// Rows that are only read may be one and the same.
// CHECK-DAG: apart: @neighbours ran fast only
// CHECK-DAG: shared: @neighbours ran fast only
// CHECK-DAG: touching: @neighbours ran fast only
KERNEL void neighbours(int n, int m, double *b, double **a) {
  for (int j = 0; j < m; j++)
    for (int i = 1; i < n - 1; i++)
      b[i * m + j] = a[i - 1][j] + a[i][j] * a[i + 1][j];
}

// CHECK-DAG: apart: @first_row ran fast only
// CHECK-DAG: shared: @first_row ran original only
KERNEL void first_row(int n, int m, double **a) {
  for (int j = 0; j < m; j++)
    for (int i = 1; i < n; i++)
      a[i][j] += a[i - 1][j] * a[0][j];
}

// CHECK-DAG: apart: @transposed ran fast only
// CHECK-DAG: shared: @transposed ran original only
KERNEL void transposed(int n, int m, double **b, const double *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      if (b[i][j] > -0.5)
        b[i][j] = a[j * n + i];
}

// CHECK-DAG: apart: @triangle ran fast only
KERNEL void triangle(int n, double **a, const double *x) {
  for (int j = 0; j < n; j++)
    for (int i = j; i < n; i++)
      a[i][j] *= x[j];
}

// CHECK-DAG: apart: @planes ran fast only
// CHECK-DAG: shared: @planes ran original only
KERNEL void planes(int n, int m, double ***a, const double *x) {
  for (int k = 0; k < m; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < 2 + (m > 1000); j++)
        a[i][j][k] += x[k];
}

// CHECK-DAG: apart: @picked ran fast only
KERNEL void picked(int n, int m, double *b, double **a, const int *which) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      b[i * m + j] += a[which[i]][j];
}

static int layout;

/// The rows run backwards. The last may be the first, or start on the cell before its neighbour's end.
SETUP static double **rows(int n, int m, int mayClash) {
  double **table = allocate(U64, n), *cells = doubles(n * m);
  for (int i = 0; i < n; i++)
    table[i] = cells + (n - 1 - i) * m;
  if (mayClash && layout == 1)
    table[n - 1] = table[0];
  if (mayClash && layout == 2)
    table[n - 1]++;
  blocks[blockCount - 2].count = 0, blocks[blockCount - 2].pages = NULL;
  return table;
}

SETUP static double **jagged(int n) {
  double **table = rows(n, n, 0), *cells = table[n - 1];
  for (int i = 0; i < n; i++)
    table[i] = cells + i * (i + 1) / 2;
  return table;
}

SETUP static double ***pairs(int n, int m) {
  static double **table[100];
  double **all = rows(2 * n, m, 1);
  for (int i = 0; i < n; i++)
    table[i] = all + 2 * i;
  return table;
}

SETUP static int *numbers(int n) {
  int *which = words(n);
  for (int i = 0; i < n; i++)
    which[i] = (unsigned)which[i] % n;
  return which;
}

SETUP static void trial(int n, int m, int p) {
  TRY(product(n, m, p, rows(n, m, 1), rows(n, p, 0), rows(p, m, 0)));
  TRY(neighbours(n, m, doubles(n * m), rows(n, m, 1)));
  TRY(first_row(n, m, rows(n, m, 1)));
  TRY(transposed(n, m, rows(n, m, 1), doubles(n * m)));
  TRY(triangle(n, jagged(n), doubles(n)));
  TRY(planes(n, m, pairs(n, m), doubles(m)));
  TRY(picked(n, m, doubles(n * m), rows(n, m, 0), numbers(n)));
}

int main(int argc, char **argv) {
  layout = isCase(argc, argv, "shared") + 2 * isCase(argc, argv, "touching");
  withSizes(trial, 3, 2, 1);
  withSizes(trial, 16, 16, 16);
  withSizes(trial, 37, 65, 31);
}
