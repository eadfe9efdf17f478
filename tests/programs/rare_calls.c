// A call behind a test that seldom passes does not stop a nest. Where it would be made, the original runs.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 --facet-parallel | FileCheck %s
// RUN: %facet-cc -O3 -march=x86-64-v3 -c %s -o %t.o -Rpass-missed=facet 2>&1 | FileCheck %s --check-prefix=SAYS

#include "Inputs/harness.h"

typedef struct {
  size_t rows, columns, pitch;
  double *cells;
} Matrix;

int isChecking = 1, isVerbose;

SETUP static void complain(size_t i, size_t j) { keepBits(1000 * i + j); }

static inline double get(const Matrix *m, size_t i, size_t j) {
  if (isChecking) {
    if (i >= m->rows) {
      complain(i, 0);
      return 0;
    }
    if (j >= m->columns) {
      complain(0, j);
      return 0;
    }
  }
  return m->cells[i * m->pitch + j];
}

#define CHECKED(name)                                               \
  KERNEL void name(size_t n, double *c, Matrix *a, Matrix *b) {     \
    for (size_t i = 0; i < n; i++)                                  \
      for (size_t j = 0; j < n; j++) {                              \
        double sum = 0;                                             \
        for (size_t k = 0; k < n; k++)                              \
          sum += get(a, i, k) * get(b, k, j);                       \
        c[i * n + j] = sum;                                         \
      }                                                             \
  }

// CHECK-DAG: @in_range ran fast only
CHECKED(in_range)
// CHECK-DAG: @unchecked ran fast only
CHECKED(unchecked)
// CHECK-DAG: @one_row_short ran original only
CHECKED(one_row_short)

#define LOGGED(name)                                        \
  KERNEL void name(int n, double *a, const double *b) {     \
    for (int j = 0; j < n; j++)                             \
      for (int i = 0; i < n; i++) {                         \
        a[i * n + j] += b[i * n + j];                       \
        if (isVerbose)                                      \
          keepReal(a[i * n + j]);                           \
      }                                                     \
  }

// CHECK-DAG: @quiet ran fast only
LOGGED(quiet)
// CHECK-DAG: @verbose ran original only
LOGGED(verbose)

#define ELIMINATE(name)                                     \
  KERNEL void name(int n, double *a, double least) {        \
    for (int k = 0; k < n; k++) {                           \
      if (fabs(a[k * n + k]) < least)                       \
        complain(k, k);                                     \
      for (int i = k + 1; i < n; i++)                       \
        for (int j = k + 1; j < n; j++)                     \
          a[i * n + j] -= a[i * n + k] * a[k * n + j] / 64; \
    }                                                       \
  }

// CHECK-DAG: @good_pivots ran fast
ELIMINATE(good_pivots)
// CHECK-DAG: @bad_pivots ran {{.*}}original
ELIMINATE(bad_pivots)

// These calls are made sooner or later, so the nests inside are tried in their place.
// SAYS: rare_calls.c:[[#@LINE+3]]:{{.*}} it calls complain
// CHECK-DAG: @every_tenth ran fast only
KERNEL void every_tenth(int steps, int n, double *a, const double *b) {
  for (int t = 0; t < steps; t++) {
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        a[i * n + j] += b[i * n + j];
    if (t % 10 == 0)
      complain(t, 0);
  }
}

// SAYS: rare_calls.c:[[#@LINE+2]]:{{.*}} it calls complain
KERNEL void on_data(int n, int *a, const int *b) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if ((a[i * n + j] ^= b[i * n + j]) < 0)
        complain(i, j);
}

SETUP static void trial(int n, int unused, int alsoUnused) {
  Matrix a = {n, n, n + 1}, b = {n, n, n}, few = {n - 1, n, n};
  TRY(a.cells = doubles(n * n + n), b.cells = doubles(n * n), in_range(n, doubles(n * n), &a, &b));
  TRY(a.cells = doubles(n * n + n), few.cells = doubles(n * n - n), one_row_short(n, doubles(n * n), &a, &few));
  isChecking = 0;
  TRY(a.cells = doubles(n * n + n), few.cells = doubles(n * n), unchecked(n, doubles(n * n), &a, &few));
  isChecking = 1;
  TRY(isVerbose = 0, quiet(n, doubles(n * n), doubles(n * n)));
  TRY(isVerbose = 1, verbose(n, doubles(n * n), doubles(n * n)));
  TRY(good_pivots(n, doubles(n * n), 0));
  TRY(bad_pivots(n, doubles(n * n), 0.9));
  TRY(every_tenth(12, n, doubles(n * n), doubles(n * n)));
  TRY(on_data(n, words(n * n), words(n * n)));
}

int main(void) {
  withSizes(trial, 3, 0, 0);
  withSizes(trial, 17, 0, 0);
  withSizes(trial, 50, 0, 0);
}
