// Calls within a nest, and arrays that live within one iteration.
// RUN: %force -O3 -march=native -g -D_FORTIFY_SOURCE=3 | FileCheck %s
// RUN: %force -O2 --facet-parallel --facet-max-x86-level=1 | FileCheck %s
// Asking the vectoriser about a copy leaves no trace in the user's records.
// RUN: %facet-cc -O2 -c %s -o %t.o -foptimization-record-file=%t.yaml && grep -q loop-vectorize %t.yaml
// RUN: not grep "^Function: *''" %t.yaml
// RUN: %facet-cc -O2 -c %s -o %t.o -Rpass-missed=facet 2>&1 | FileCheck %s --check-prefix=REFUSED

#define _GNU_SOURCE
#include "Inputs/harness.h"

#define APART __attribute__((noinline)) static

APART double dot(int n, const double *x, const double *y, int step) {
  double sum = 0;
  for (int k = 0; k < n; k++)
    sum += x[k] * y[k * step];
  return sum;
}

APART void keep(double *cell, double x, double tilt) { *cell = x < 0 ? x * sin(tilt) : log(x - 0.5); }

// CHECK-DAG: @helpers ran fast only
KERNEL void helpers(int n, int m, int p, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      keep(&c[i * m + j], dot(p, a + i * p, b + j, m), 0.3);
  keep(c, c[0], a[0]);
}

static int counted;
static double same(double x) { return x; }
static double root(double x) { return sqrt(x); }
static double count(double x) { return x + counted++; }
static double (*const pure[])(double) = {same, root}, (*const impure[])(double) = {same, count};

// CHECK-DAG: @from_table ran fast only
KERNEL void from_table(int n, int m, double *restrict y, const double *x, const uint8_t *kinds) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      y[i * m + j] = pure[kinds[j] % 2](x[i * m + j]);
}

// REFUSED: calls.c:[[#@LINE+2]]:{{.*}} it calls a function pointer
KERNEL void with_effects(int n, int m, double *restrict y, int kind) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      y[i * m + j] = impure[kind](y[i * m + j]);
}

// CHECK-DAG: @other_maths ran fast only
KERNEL void other_maths(int n, int m, double *restrict y, const double *x) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      y[i * m + j] = erfc(x[i * m + j]) + y0(x[i * m + j]) + lround(9 * x[j]);
}

// CHECK-DAG: @variable_length ran fast only
KERNEL void variable_length(int n, int m, int p, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++) {
    double sums[m];
    memset(sums, 0, sizeof sums);
    for (int k = 0; k < p; k++)
      for (int j = 0; j < m; j++)
        sums[j] += a[i * p + k] * b[k * m + j];
    for (int j = 0; j < m; j++)
      c[i * m + j] = sums[j] - sums[m - 1 - j];
  }
}

// More than may stay on the stack, in two dimensions, with a store under a condition.
// CHECK-DAG: @fixed_length ran fast only
KERNEL void fixed_length(int n, int m, int p, double *c, const double *a) {
  for (int i = 0; i < n; i++) {
    double work[80][80];
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        work[j][k] = a[i * p + k] + j;
    for (int k = 0; k < p; k++)
      for (int j = 0; j < m; j++)
        if (c[i * m + j] > 0)
          work[j][k] *= c[i * m + j];
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i * m + j] += work[j][k];
  }
}

// The stack is restored only after the loops, on the way out that is taken.
KERNEL double left_early(int n, int m, double *c) {
  for (int i = 0;; i++) {
    double row[m];
    for (int j = 0; j < m; j++)
      row[j] = c[j * n + i] * 2;
    for (int j = 0; j < m; j++)
      c[j * n + i] = row[m - 1 - j];
    if (i == n - 1) {
      keepReal(c[0]);
      return c[1];
    }
  }
}

static double rows[80][80];

// CHECK-DAG: @checked_copies ran fast only
KERNEL void checked_copies(int n, int m, const double *a) {
  for (int i = 0; i < n; i++) {
    memcpy(rows[i], a + i * m, m * sizeof *a);
    for (int j = 0; j < m; j++)
      rows[i][j] *= i;
  }
}

// REFUSED: calls.c:[[#@LINE+2]]:{{.*}} an array of its own has mixed types, or is reached in a way that depends on data
KERNEL void histograms(int n, int m, uint32_t *restrict most, const uint8_t *x) {
  for (int i = 0; i < n; i++) {
    uint32_t counts[m];
    for (int j = 0; j < m; j++)
      counts[j] = 0;
    for (int j = 0; j < m; j++)
      counts[x[i * m + j] % m]++;
    most[i] = counts[0];
  }
}

SETUP static void trial(int n, int m, int p) {
  TRY(helpers(n, m, p, doubles(n * m), doubles(n * p), doubles(p * m)));
  TRY(from_table(n, m, doubles(n * m), doubles(n * m), bytes(m)));
  TRY(with_effects(n, m, doubles(n * m), 1));
  TRY(other_maths(n, m, doubles(n * m), doubles(n * m)));
  TRY(variable_length(n, m, p, doubles(n * m), doubles(n * p), doubles(p * m)));
  TRY(fixed_length(n, m, p, doubles(n * m), doubles(n * p)));
  TRY(keepReal(left_early(n, m, doubles(n * m))));
  TRY(adopt(F64, rows, 80 * 80), checked_copies(n, m, doubles(n * m)));
  TRY(histograms(n, m, words(n), bytes(n * m)));
}

int main(void) {
  withSizes(trial, 2, 2, 2);
  withSizes(trial, 16, 16, 3);
  withSizes(trial, 37, 65, 9);
}
