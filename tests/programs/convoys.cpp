// Convoys beside exceptions, and in functions of which the linker keeps one copy.
// RUN: %trace -O2 --facet-prefer-convoys --facet-function-budget=0 | FileCheck %s
// RUN: %facet-c++ -O2 --facet-prefer-convoys --facet-function-budget=0 -S -emit-llvm %s -o - \
// RUN:   | opt -passes=verify -S | FileCheck %s --check-prefix=IR
// RUN: %facet-c++ -O2 --facet-prefer-convoys -Wframe-larger-than=4000 -S -emit-llvm %s -o - | not grep facet.survey

#include "Inputs/harness.h"

#define GRID for (int j = 0; j < n; j++) for (int i = 0; i < m; i++)

SETUP static double *cellsOrThrow(int n, int m) {
  if (n == 7)
    throw n;
  return (double *)doubles(n * m);
}

// The second nest also runs where the call has returned nothing.
// CHECK-DAG: @catching convoy ran fast only
KERNEL void catching(int n, int m, double *a, double *b) {
  try {
    double *from = cellsOrThrow(n, m);
    GRID a[j * m + i] = from[j * m + i] + j;
  } catch (int) {
    puts("caught");
  }
  GRID b[j * m + i] = a[j * m + i] * 2;
}

// A copy that the linker drops takes its survey along, so it must not be inlined.
// CHECK-DAG: @shared convoy ran fast only
// IR: define linkonce_odr {{.*}} @shared({{.*}} #[[OWN:[0-9]+]] comdat
// IR: attributes #[[OWN]] = { {{.*}}noinline
extern "C" __attribute__((always_inline)) inline void shared(int n, int m, double *a, double *b) {
  GRID a[j * m + i] += j;
  GRID b[j * m + i] = a[j * m + i] * 2;
}
void (*volatile indirect)(int, int, double *, double *) = shared;

SETUP static void trial(int n, int m, int) {
  TRY(catching(n, m, (double *)doubles(n * m), (double *)doubles(n * m)));
  TRY(indirect(n, m, (double *)doubles(n * m), (double *)doubles(n * m)));
}

int main() { withPositiveSizes(trial); }
