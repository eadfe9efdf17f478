// Vector formulas are inexact, so they must not run where every call is exact.
// RUN: %force -O3 -march=native | FileCheck %s

#include "Inputs/harness.h"

#include <fenv.h>

// CHECK: @by_row ran fast only
KERNEL void by_row(int n, int m, double *out, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      out[i * m + j] = a[i * m + j] * exp(b[i]);
}

SETUP static void exact(int n, int m) {
  double *out = doubles(n * m), *a = doubles(n * m), *b = doubles(n);
  for (int i = 0; i < n; i++)
    b[i] = -INFINITY;
  feclearexcept(FE_ALL_EXCEPT);
  by_row(n, m, out, a, b);
  keepBits(fetestexcept(FE_INEXACT));
}

int main(void) { TRY(exact(200, 200)); }
