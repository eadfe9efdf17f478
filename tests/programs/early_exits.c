// A nest that gives up at a bad pivot runs on a draft, and leaves no trace of work that the source does not reach.
// DEFINE: %{cases} = --cases sound,bad,short,constant,traps
// RUN: %force -O3 -march=native %{cases} | FileCheck %s
// RUN: %force -O2 %{cases} --facet-tile-sizes=5,8,19 | FileCheck %s
// RUN: %force -O3 -march=native --facet-parallel %{cases} | FileCheck %s
// RUN: %facet-cc -O3 -march=x86-64-v3 -Rpass=facet -Rpass-missed=facet -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK

#define _GNU_SOURCE
#include "Inputs/harness.h"

#include <fenv.h>

#define FACTORISE(at, fail)                                                                                            \
  for (int i = 0; i < n; i++)                                                                                          \
    for (int j = 0; j <= i; j++) {                                                                                     \
      double s = 0;                                                                                                    \
      for (int k = 0; k < j; k++)                                                                                      \
        s += at(i, k) * at(j, k);                                                                                      \
      s = at(i, j) - s;                                                                                                \
      if (i == j && s <= 0)                                                                                            \
        fail;                                                                                                          \
      at(i, j) = i == j ? sqrt(s) : s / at(j, j);                                                                      \
    }
#define FLAT(i, j) a[(i) * n + (j)]
#define ROWS(i, j) a[i][j]

// CHECK-DAG: sound: @flat ran fast only
// CHECK-DAG: bad: @flat ran original only
// CHECK-DAG: short: @flat ran original only
// CHECK-DAG: constant: @flat ran original only
// CHECK-DAG: traps: @flat ran original only
KERNEL int flat(int n, double *a) {
  // REMARK: :[[#@LINE+1]]:3: remark: optimised: {{.*}}packed{{.*}}it takes no early exit
  FACTORISE(FLAT, return i + 1)
  return 0;
}

// CHECK-DAG: sound: @rows ran fast only
// CHECK-DAG: bad: @rows ran original only
// CHECK-DAG: short: @rows ran original only
KERNEL int rows(int n, double **a) {
  // REMARK: :[[#@LINE+1]]:3: remark: optimised: {{.*}}packed{{.*}}it takes no early exit
  FACTORISE(ROWS, return i + 1)
  return 0;
}

// What the loops leave behind is right on both ways out, also where an inner nest's fast version has run.
// CHECK-DAG: sound: @with_results ran fast only
// CHECK-DAG: bad: @with_results ran {{fast and original|both}}
KERNEL double with_results(int n, double *a) {
  double logarithm = 0, last = 0;
  int k;
  // REMARK: :[[#@LINE+1]]:3: remark: optimised: {{.*}}it takes no early exit
  for (k = 0; k < n; k++) {
    if (FLAT(k, k) < 1e-12)
      break;
    logarithm += log(FLAT(k, k));
    for (int i = k + 1; i < n; i++) {
      last = FLAT(i, k) /= FLAT(k, k);
      for (int j = k + 1; j < n; j++)
        FLAT(i, j) -= last * FLAT(k, j);
    }
  }
  return logarithm + last + k;
}

// The lanes past the end of a row must not set the alarm off.
// CHECK-DAG: sound: @each_result ran fast only
KERNEL int each_result(int n, const double *a, double *restrict b) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      double t = b[i * n + j];
      for (int k = 0; k < i; k++)
        t -= FLAT(i, k) * b[k * n + j];
      if (t == 0 || FLAT(i, i) <= 0)
        return 1;
      b[i * n + j] = t / FLAT(i, i);
    }
  return 0;
}

// This loop is meant to end on its test.
KERNEL int until_settled(int n, const double *a, double *x, double *y) {
  // REMARK: :[[#@LINE+1]]:3: remark: not optimised: a loop ends on the data
  for (int step = 0; step < n; step++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        y[i] += FLAT(i, j) * x[j];
    if (fabs(y[0]) < 1e-9)
      return step;
    x[0] = y[0];
  }
  return -1;
}

static enum { Sound, Bad, Short, Constant, Traps } kind;

/// A matrix whose pivots are sound before this step. It may have no rows after that.
SETUP static double *matrix(int n, int step) {
  int present = kind == Short ? step + 1 : n;
  double *a = doubles(present * n);
  for (int i = 0; i < present; i++)
    FLAT(i, i) = i == step ? -1 : 2 * n;
  return kind == Constant ? readOnly(a) : a;
}

SETUP static double **table(int n, int step) {
  static double *all[300];
  double *a = matrix(n, step);
  for (int i = 0; i < n; i++)
    all[i] = kind == Short && i > step ? NULL : a + i * n;
  return all;
}

#define WATCH(call)                                                                                                    \
  TRY(feclearexcept(FE_ALL_EXCEPT), keepReal(call), keepBits(fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT)))

SETUP static void trial(int n, int step, int unused) {
  step = kind == Sound ? -1 : kind == Constant ? 0 : step;
  WATCH(flat(n, matrix(n, step)));
  WATCH(rows(n, table(n, step)));
  if (kind != Short)
    WATCH(with_results(n, matrix(n, step)));
  WATCH(each_result(n, matrix(n, step), doubles(n * n)));
}

int main(int argc, char **argv) {
  kind = isCase(argc, argv, "bad") + Short * isCase(argc, argv, "short") + Constant * isCase(argc, argv, "constant") +
         Traps * isCase(argc, argv, "traps");
  if (kind == Traps)
    feenableexcept(FE_INVALID | FE_DIVBYZERO);
  withSizes(trial, 211, 200, 0);
  withSizes(trial, 37, 3, 0);
  withSizes(trial, 64, 63, 0);
  withSizes(trial, 25, 0, 0);
}
