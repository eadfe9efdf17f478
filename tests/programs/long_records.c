// A single loop over records whose fields LLVM would gather one by one.
// RUN: %trace -O3 -march=native --facet-process-unprofitable | FileCheck %s
// RUN: %facet-cc -O3 -march=znver5 -c %s -o %t.o -Rpass=facet 2>&1 | FileCheck %s --check-prefix=REMARK

#include "Inputs/harness.h"

// CHECK: @collide ran fast only
KERNEL void collide(int cells, double (*out)[9], const double (*in)[9], const double *weights) {
  // REMARK: :[[@LINE+1]]:{{.*}} optimised: vectorised
  for (int i = 0; i < cells; i++) {
    double density = 2, speed = 0;
    for (int q = 0; q < 9; q++)
      density += fabs(in[i][q]), speed += in[i][q] * (q % 3 - 1);
    speed /= density;
    for (int q = 0; q < 9; q++) {
      double along = (q % 3 - 1) * speed;
      out[i][q] = 0.4 * in[i][q] + density * weights[q] * (1 + 3 * along + 4.5 * along * along - speed * speed);
    }
  }
}

SETUP static void trial(int n, int m, int p) { TRY(collide(n * m, doubles(9 * n * m), doubles(9 * n * m), doubles(9))); }

int main(void) { withPositiveSizes(trial); }
