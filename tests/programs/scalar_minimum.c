// x86 joins two tests of scalars into a test of vectors, whose other lanes hold junk and may raise a flag.
// So fmin must not become two tests side by side.
// REQUIRES: sse2
// RUN: %facet-cc -O2 --facet-max-x86-level=1 --facet-process-unprofitable -S %s -o - | FileCheck %s
// CHECK-LABEL: chain.facet:
// CHECK-NOT: cmplt{{[sp]}}d
// CHECK: minsd
// CHECK-NOT: cmplt{{[sp]}}d

#include <math.h>

void chain(int n, int m, double *restrict a, const double *restrict x) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      *a = 0.3 * (fmin(fabs(*a), fabs(x[j * n + i])) + 0.01);
}
