// LLVM copies the scope of a local array when it unrolls or unswitches a loop. The array is still local to each iteration.
// RUN: %force -O3 -march=native | FileCheck %s

#include "Inputs/harness.h"

// CHECK: @copied ran fast only
KERNEL void copied(int n, int m, const double *restrict a, double *restrict out) {
  for (int i = 0; i < n; i++)
#pragma clang loop unroll(full)
    for (int pass = 0; pass < 2; pass++) {
      double row[80];
      for (int j = 0; j < m; j++)
        row[j] = a[j * n + i] / (3 + pass);
      for (int j = 0; j < m; j++)
        out[j * n + i] += row[m - 1 - j];
    }
}

SETUP static void trial(int n, int m, int p) { TRY(copied(n, m, doubles(n * m), doubles(n * m))); }

SETUP int main(void) { withPositiveSizes(trial); }
