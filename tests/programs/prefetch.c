// A loop over short rows loads under a mask, and so prefetches for itself.
// RUN: %trace -O3 -march=native --facet-race=false | FileCheck %s
// RUN: %facet-cc -O3 -march=x86-64-v4 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR

#include "Inputs/harness.h"

// IR-LABEL: define internal {{.*}}@totals.facet(
// IR: @llvm.smax.i64(i64 %{{.*}}, i64 1024)
// IR: @llvm.prefetch
// CHECK: @totals ran fast only
KERNEL void totals(int pixels, int channels, double *total, const float *image) {
  for (int c = 0; c < channels; c++) {
    double sum = 0;
    for (int p = 0; p < pixels; p++)
      sum += image[p * channels + c];
    total[c] = sum;
  }
}

SETUP int main(void) { TRY(totals(50000, 3, doubles(3), floats(150000))); }
