// Nests that run inside the user's own OpenMP regions.
// RUN: %force -O3 -march=native -fopenmp --facet-parallel | FileCheck %s

#include "Inputs/harness.h"

#include <omp.h>

enum { Team = 2 };

// Every caller needs scratch memory of its own.
#define ROW_PRODUCTS(name)                                                     \
  KERNEL void name(int n, int m, int p, double *c, const double *a,            \
                   const double *b) {                                          \
    for (int i = 0; i < n; i++)                                                \
      for (int j = 0; j < m; j++)                                              \
        for (int k = 0; k < p; k++)                                            \
          c[i * m + j] += a[i * p + k] * b[j * p + k];                         \
  }

// CHECK-DAG: @on_every_thread ran fast only
ROW_PRODUCTS(on_every_thread)

// A barrier or a division of work that bound to the user's team would hang or
// leave rows out.
// CHECK-DAG: @on_one_thread ran fast only
ROW_PRODUCTS(on_one_thread)

SETUP static void everyThread(int n, int m, int p) {
  double *c = doubles(Team * n * m), *a = doubles(n * p), *b = doubles(m * p);
#pragma omp parallel for num_threads(Team)
  for (int part = 0; part < Team; part++)
    on_every_thread(n, m, p, c + part * n * m, a, b);
}

SETUP static void oneThread(int n, int m, int p) {
  double *c = doubles(n * m), *a = doubles(n * p), *b = doubles(m * p);
#pragma omp parallel num_threads(Team)
  if (omp_get_thread_num() == omp_get_num_threads() - 1)
    on_one_thread(n, m, p, c, a, b);
}

// The runtime's own calls may change errno, so it is left out of the report.
SETUP static void trial(int n, int m, int p) {
  TRY(everyThread(n, m, p), errno = 0);
  TRY(oneThread(n, m, p), errno = 0);
}

SETUP int main(void) {
  for (int levels = 1; levels <= 2; levels++) {
    omp_set_max_active_levels(levels);
    withSizes(trial, 5, 9, 3);
    withSizes(trial, 301, 290, 200);
  }
}
