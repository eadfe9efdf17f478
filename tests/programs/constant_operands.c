// In the last iteration both operands are constants, and their quotient still raises its flag.
// RUN: %force -O2 -march=native | FileCheck %s
// CHECK: @ratios ran fast only

#include "Inputs/harness.h"

#include <fenv.h>

KERNEL void ratios(int n, int m, const double *x, const double *terms, double *y, double *z) {
  for (int i = n - 1; i >= 0; i -= 3) {
    double u = x[i];
    for (int k = 0; k < m; k++)
      u = u * 0.5 + terms[k];
    y[i] += (i > 0 ? x[i - 1] : 0) / (i > 0 ? x[i - 1] : 0);
    if (i < n - 1)
      z[i] += u;
  }
}

SETUP int main(void) {
  TRY(feclearexcept(FE_ALL_EXCEPT), ratios(100, 9, doubles(100), doubles(9), doubles(100), doubles(100)),
      keepBits(fetestexcept(FE_INVALID)));
}
