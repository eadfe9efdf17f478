// The types of counters and the ways to end a loop.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 -fwrapv -fno-strict-aliasing | FileCheck %s

#include "Inputs/harness.h"

#define COLUMN_SUMS(name, Size, Counter)                                       \
  KERNEL void name(Size n, Size m, double *sums, const double *a) {            \
    for (Counter j = 0; j < m; j++)                                            \
      for (Counter i = 0; i < n; i++)                                          \
        sums[j] += a[i * m + j];                                               \
  }

// CHECK-DAG: @with_int ran fast
COLUMN_SUMS(with_int, int, int)
// CHECK-DAG: @with_unsigned ran fast
COLUMN_SUMS(with_unsigned, unsigned, unsigned)
// CHECK-DAG: @with_long ran fast
COLUMN_SUMS(with_long, long, long)
// CHECK-DAG: @with_size_t ran fast
COLUMN_SUMS(with_size_t, size_t, size_t)
// CHECK-DAG: @wider_than_bound ran fast
COLUMN_SUMS(wider_than_bound, int, long)
// CHECK-DAG: @narrower_than_bound ran fast
COLUMN_SUMS(narrower_than_bound, size_t, int)

// CHECK-DAG: @unsigned_inclusive ran fast
KERNEL void unsigned_inclusive(unsigned n, unsigned m, double *a) {
  for (unsigned j = 1; j <= m; j++)
    for (unsigned i = 2; i <= n; i++)
      a[(i - 1) * m + j - 1] += a[(i - 2) * m + j - 1];
}

// CHECK-DAG: @size_t_downwards ran fast
KERNEL void size_t_downwards(size_t n, size_t m, double *sums,
                             const double *a) {
  for (size_t j = m; j-- > 0;)
    for (size_t i = n; i-- > 0;)
      sums[j] += a[i * m + j];
}

// CHECK-DAG: @until_equal ran fast
KERNEL void until_equal(size_t n, size_t m, double *sums, const double *a) {
  for (size_t j = 0; j != m; ++j)
    for (size_t i = 0; i != n; ++i)
      sums[j] += a[i * m + j];
}

// CHECK-DAG: @counters_as_values ran fast
KERNEL void counters_as_values(int n, int m, double *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      a[i * m + j] = (double)(i * j % 7 - i) / (j + 1);
}

SETUP static void trial(int n, int m, int p) {
  TRY(with_int(n, m, doubles(m), doubles(n * m)));
  TRY(with_unsigned(n, m, doubles(m), doubles(n * m)));
  TRY(with_long(n, m, doubles(m), doubles(n * m)));
  TRY(with_size_t(n, m, doubles(m), doubles(n * m)));
  TRY(wider_than_bound(n, m, doubles(m), doubles(n * m)));
  TRY(narrower_than_bound(n, m, doubles(m), doubles(n * m)));
  TRY(unsigned_inclusive(n, m, doubles(n * m)));
  TRY(size_t_downwards(n, m, doubles(m), doubles(n * m)));
  TRY(until_equal(n, m, doubles(m), doubles(n * m)));
  TRY(counters_as_values(n, m, doubles(n * m)));
}

SETUP int main(void) {
  withAllSizes(trial);
  TRY(with_int(-3, 5, doubles(5), doubles(0)));
  TRY(with_long(5, -3, doubles(0), doubles(0)));
}
