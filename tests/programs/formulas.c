// A body with many calls of libm shares one function for each formula. Some lanes are outside the domains.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O3 -march=native -fno-math-errno | FileCheck %s
// RUN: %facet-cc -O2 -march=x86-64-v4 --facet-process-unprofitable -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR

#include "Inputs/harness.h"

// IR-LABEL: define internal {{.*}} @rates.facet(
// IR-COUNT-3: call {{.*}} @rates.facet.pow(
// IR: define internal {{.*}} @rates.facet.pow(
// CHECK: @rates ran fast only
KERNEL void rates(int n, double *restrict out, const double *t, const double *p) {
  for (int i = 0; i < n; i++)
    out[i] = pow(t[i] + 2, p[i]) + pow(p[i] + 2, 1.7) * exp(800 * t[i]) + pow(t[i] + 3, 0.3) + log(p[i] + 0.9);
}

// The pair becomes one call of sincos, which glibc rounds unlike sin at the angle below.
// CHECK: @waves ran fast only
KERNEL void waves(int n, double *restrict lone, double *restrict s, double *restrict c, const double *x, const double *y) {
  for (int i = 0; i < n; i++) {
    lone[i] = sin(x[i]);
    s[i] = sin(y[i]), c[i] = cos(y[i]);
  }
}

SETUP static double *angles(int n) {
  double *all = doubles(n);
  for (int i = 0; i < n; i += 3)
    all[i] = 0x1.ad1fb54442d18p+0;
  return all;
}

SETUP static void trial(int n, int m, int p) {
  TRY(rates(n * m, doubles(n * m), doubles(n * m), doubles(n * m)); errno *= !!(math_errhandling & MATH_ERRNO));
  TRY(waves(n * m, doubles(n * m), doubles(n * m), doubles(n * m), angles(n * m), angles(n * m)));
}

SETUP int main(void) { withPositiveSizes(trial); }
