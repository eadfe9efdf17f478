// A vector in which no lane runs goes round its divisions.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %facet-cc -O3 -march=x86-64-v3 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=CODE

#include "Inputs/harness.h"

// CHECK: @converge ran fast only
// CODE-LABEL: define {{.*}} @converge.facet
// CODE: fdiv <4 x double>
// CODE: phi <4 x double> {{.*}}splat (double 0x7FF8000000000000)
KERNEL void converge(int n, int rounds, int *restrict goes, double *restrict x, const double *square) {
  for (int i = 0; i < n; i++)
    for (int round = 0; round < rounds; round++)
      if (goes[i]) {
        double step = (x[i] - square[i] * square[i] / x[i]) / 2;
        x[i] -= step;
        goes[i] = fabs(step / sqrt(x[i] * x[i] + 1)) > 1e-3;
      }
}

SETUP static void run(int n, int m, int rounds) {
  for (int stretch = 1; stretch < 64; stretch *= 5)
    TRY({
      int *goes = words(n * m);
      for (int i = 0; i < n * m; i++)
        goes[i] = i / stretch % 3 == 0;
      converge(n * m, rounds, goes, doubles(n * m), doubles(n * m));
    });
}

SETUP int main(void) { withPositiveSizes(run); }
