// A running window has no interior, but for a radius of 0. That case must not become the main one.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 --facet-max-x86-level=1 | FileCheck %s
// RUN: %facet-cc -O2 --facet-max-x86-level=1 --facet-process-unprofitable --facet-print-plan -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PLAN --implicit-check-not='{{p[0-9]}} = 0 and'

#include "Inputs/harness.h"

// CHECK-DAG: @running_mean ran fast only
// PLAN: plan for running_mean
KERNEL void running_mean(int w, int h, int r, const unsigned char *in, unsigned char *out) {
  for (int x = 0; x < w; x++) {
    int sum = 0;
    for (int y = -r; y <= r; y++)
      sum += in[MIN(MAX(y, 0), h - 1) * w + x];
    for (int y = 0; y < h; y++) {
      out[y * w + x] = sum / (2 * r + 1);
      sum += in[MIN(y + r + 1, h - 1) * w + x] - in[MAX(y - r, 0) * w + x];
    }
  }
}

SETUP static void trial(int n, int m, int p) {
  TRY(running_mean(n, m, p % 5, bytes(n * m), bytes(n * m)));
}

int main(void) { withPositiveSizes(trial); }
