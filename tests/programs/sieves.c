// Chains in which most iterations do nothing: extremes, and sums within a cut-off.
// REQUIRES: sse2
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 --facet-parallel --facet-max-x86-level=1 | FileCheck %s
// RUN: %facet-cc -O2 -c %s -o %t.o --facet-process-unprofitable -march=skylake-avx512 -Rpass=facet 2>&1 \
// RUN:   | grep "remark: .*tested the loop at line .* in vectors" | count 4

#include "Inputs/harness.h"

#include <fenv.h>

// The first of equal values wins, and a NaN never does.
// CHECK-DAG: @peak ran fast only
KERNEL void peak(int n, int m, const double *a, double *value, int *where) {
  double most = -INFINITY;
  int row = -1, column = -1;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (a[i * m + j] > most)
        most = a[i * m + j], row = i, column = j;
  *value = most, where[0] = row, where[1] = column;
}

// As Fortran's max: a NaN replaces the maximum, and the next value replaces the NaN.
// CHECK-DAG: @change ran fast only
KERNEL double change(int n, int m, const double *a, const double *b) {
  double most = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double d = fabs(a[i * m + j] - b[i * m + j]);
      most = most > d ? most : d;
    }
  return most;
}

// CHECK-DAG: @least_in_memory ran fast only
KERNEL void least_in_memory(int n, int m, const double *a, double *least, int *where) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (a[i * m + j] * 3 < *least)
        *least = a[i * m + j] * 3, *where = i * m + j;
}

// Only the pairs in range may divide by zero or set errno.
// CHECK-DAG: @pairs ran fast only
KERNEL double pairs(int n, double range, const double (*at)[2], double (*push)[2]) {
  double energy = 0;
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) {
      double dx = at[i][0] - at[j][0], dy = at[i][1] - at[j][1], square = dx * dx + dy * dy;
      if (square < range) {
        double f = 1 / square;
        push[i][0] += f * dx, push[j][0] -= f * dx;
        push[i][1] += f * dy, push[j][1] -= f * dy;
        energy += f;
      }
    }
  return energy;
}

// The index is stored only where something is less, so the rest of it may be read-only.
// CHECK-DAG: @nearest ran fast only
KERNEL void nearest(int n, int m, const double *cost, double *least, int *from) {
  for (int j = 0; j < m; j++)
    for (int k = 0; k < n; k++)
      if (cost[k * m + j] < least[j])
        least[j] = cost[k * m + j], from[j] = k;
}

static int kind;
enum { Random, Tied, Rising, WithNaNs, Kinds };

SETUP static double *values(int count) {
  double *a = doubles(count);
  for (int at = 0; at < count; at++)
    if (kind == Tied)
      a[at] = a[at] < 0.9 ? -0.0 : at % 2 ? 0.0 : -1;
    else if (kind == Rising)
      a[at] += at / 7;
    else if (kind == WithNaNs && a[at] > 0.98)
      a[at] = NAN;
  return a;
}

SETUP static double *filled(int count, double value) {
  double *a = doubles(count);
  while (count--)
    a[count] = value;
  return a;
}

SETUP static void keepFlags(void) { keepBits(fetestexcept(FE_DIVBYZERO | FE_OVERFLOW)); }

SETUP static void trial(int n, int m, int p) {
  TRY(peak(n, m, values(n * m), doubles(1), words(2)));
  TRY(keepReal(change(n, m, values(n * m), filled(n * m, 0.25))));
  TRY(least_in_memory(n, m, values(n * m), doubles(1), words(1)));
  for (double range = 0; range < 20; range = range * 30 + 0.01)
    TRY(feclearexcept(FE_ALL_EXCEPT), keepReal(pairs(m + p, range, (void *)values(2 * (m + p)), doubles(2 * (m + p)))),
        keepFlags());
  TRY(nearest(n, m, values(n * m), doubles(m), words(m)));
  TRY(nearest(n, m, values(n * m), filled(m, -2), readOnly(words(m))));
}

int main(void) {
  for (kind = 0; kind < Kinds; kind++)
    withPositiveSizes(trial), withSizes(trial, 5, 300, 1);
}
