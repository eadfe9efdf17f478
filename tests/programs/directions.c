// Short loops over constant tables of offsets are unrolled.
// RUN: %force -O2 -march=native | FileCheck %s
// RUN: %force -O2 --facet-max-x86-level=1 --facet-prefer-gangs | FileCheck %s
// RUN: %facet-cc -O2 --facet-max-x86-level=1 --facet-process-unprofitable --facet-print-plan -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PLAN --implicit-check-not='array dx' --implicit-check-not='array dy'

#include "Inputs/harness.h"

static const int dx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, dy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const double weights[9] = {4, 1, 1, 1, 1, 0.25, 0.25, 0.25, 0.25};

// CHECK-DAG: @streamed ran fast only
// PLAN: plan for streamed
KERNEL void streamed(int n, int m, const double from[9][n + 2][m + 2], double to[9][n + 2][m + 2]) {
  for (int y = 1; y <= n; y++)
    for (int x = 1; x <= m; x++) {
      double mass = 0;
      for (int q = 0; q < 9; q++) {
        double own = from[q][y - dy[q]][x - dx[q]], speed = dx[q] * own + dy[q] * mass;
        for (int step = 0; step < 4; step++)
          speed = speed * (1 - 0.1 * speed) + weights[q] / (2 + own * own);
        mass += own;
        to[q][y][x] = own - 0.3 * (own - weights[q] * mass * (1 + 3 * speed + 4.5 * speed * speed));
      }
    }
}

SETUP static void trial(int n, int m, int unused) {
  int all = 9 * (n + 2) * (m + 2);
  TRY(streamed(n, m, doubles(all), doubles(all)));
}

int main(void) { withPositiveSizes(trial); }
