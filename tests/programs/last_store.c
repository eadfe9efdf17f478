// An inner loop that is outlined stays scalar if it keeps storing to one cell. LLVM's vectors would compute spare
// lanes from whatever a register holds, and so raise flags.
// REQUIRES: sse2
// RUN: %facet-cc -O3 --facet-process-unprofitable --facet-max-x86-level=1 -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --implicit-check-not='x double>'
// RUN: %force -O3 --facet-max-x86-level=1 | FileCheck %s --check-prefix=RAN

#include "Inputs/harness.h"

// CHECK: define internal {{.*}} @settle.facet.loop(
// RAN: @settle ran fast only
KERNEL void settle(int n, int m, double alpha, double *restrict marks, const double (*restrict x)[258],
                   const double (*restrict test)[41], double *restrict last) {
  for (int i = 0; i < n; i++)
    for (int j = m - 1; j >= 0; j--)
      for (int k = 0; k < m; k++) {
        last[i + 1] = alpha * last[k] + 0.2 * x[k][2 * i];
        if (fabs(test[i][j]) > 0.9)
          marks[j] = 0.5 * (fmin(alpha, 0.25) + (i + k) * 0.01);
      }
}

SETUP static void trial(int n, int m, int unused) {
  TRY(settle(n, m, 0.7, doubles(m), doubles(m * 258), doubles(n * 41), doubles(n + m)));
}

int main(void) { withSizes(trial, 63, 37, 0); }
