// A product that skips its zeros first tries to add them. Each case is one way for that to give other bits or flags.
// DEFINE: %{cases} = --cases usual,signs,underflow,infinite,trapping,flushing,downward,untouched
// RUN: %force -O3 -march=native %{cases} | FileCheck %s
// RUN: %force -O2 -ffp-contract=off --facet-parallel %{cases} | FileCheck %s
// RUN: %if sse2 %{ %facet-cc -O3 -march=x86-64-v3 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=TRIES %}

#define _GNU_SOURCE
#include "Inputs/harness.h"
#include <fenv.h>

#define EACH(i, n) for (int i = 0; i < n; i++)
typedef void Product(int n, int m, int p, double *c, const double *a, const double *b);

// CHECK-COUNT-8: @skips ran fast only
// TRIES-LABEL: define {{.*}} @skips.facet(
// TRIES: call {{.*}} @facet.draft.exact(
KERNEL void skips(int n, int m, int p, double *c, const double *a, const double *b) {
  EACH(i, n) EACH(k, p) {
    double t = a[i * p + k];
    if (t != 0)
      EACH(j, m) c[i * m + j] += t * b[k * m + j];
  }
}

// The factor is not zero where the gate is shut.
// TRIES-LABEL: define {{.*}} @threshold.facet(
// TRIES: call {{.*}} @facet.draft.exact(
KERNEL void threshold(int n, int m, int p, double *c, const double *a, const double *b) {
  EACH(i, n) EACH(k, p) {
    double t = a[i * p + k];
    if (t > 0.5 || t < 0)
      EACH(j, m) c[i * m + j] -= b[k * m + j] * (t + 3);
  }
}

// The back end rounds the second product before it is negated.
// TRIES-LABEL: define {{.*}} @difference.facet(
// TRIES: call {{.*}} @facet.draft.exact(
KERNEL void difference(int n, int m, int p, double *c, const double *a, const double *b) {
  EACH(i, n) EACH(k, p - 1) {
    double t = a[i * p + k], u = a[i * p + k + 1];
    if (u != 0)
      EACH(j, m) c[i * m + j] += t * b[k * m + j] - u * b[(k + 1) * m + j];
  }
}

// This term is not zero, whatever the factor.
// TRIES-LABEL: define {{.*}} @offset.facet(
// TRIES-NOT: @facet.draft.exact(
// TRIES: {{^}}}
KERNEL void offset(int n, int m, int p, double *c, const double *a, const double *b) {
  EACH(i, n) EACH(k, p) {
    double t = a[i * p + k];
    if (t != 0)
      EACH(j, m) c[i * m + j] += t * b[k * m + j] + 1;
  }
}

static const char *name;
SETUP static int is(const char *other) { return !strcmp(name, other); }

SETUP static void flushToZero(void) {
#ifdef __aarch64__
  __builtin_arm_wsr64("fpcr", __builtin_arm_rsr64("fpcr") | 1 << 24);
#else
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 1 << 15);
#endif
}

/// One in four weights is zero, as are the first and the last of each row. Row 2 has no others.
SETUP static void multiply(Product *product, int n, int m, int p) {
  double *a = doubles(n * p), *b = doubles(p * m), *c = doubles(n * m);
  EACH(i, n) EACH(k, p) if (is("untouched") || i == 2 || k == 0 || k == p - 1 || fabs(a[i * p + k]) < 0.25) a[i * p + k] = 0;
  EACH(j, m) {
    if (is("signs") || is("downward"))
      c[2 * m + j] = j % 2 ? -0.0 : 0.0;
    if (is("infinite") || is("trapping"))
      b[(p - 1) * m + j] = INFINITY;
    if (is("underflow"))
      c[2 * m + j] = 0, b[m + j] = -0x1p-600, a[2 * p + 1] = 0x1p-600;
    if (is("flushing"))
      c[2 * m + j] = 0x1p-1030, b[m + j] = 0x1p-1020, a[2 * p + 1] = 1;
  }
  if (is("untouched"))
    readOnly(c);
  fenv_t before;
  fegetenv(&before);
  feclearexcept(FE_ALL_EXCEPT);
  if (is("trapping"))
    feenableexcept(FE_INVALID);
  if (is("flushing"))
    flushToZero();
  if (is("downward"))
    fesetround(FE_DOWNWARD);
  product(n, m, p, c, a, b);
  keepBits(fetestexcept(FE_ALL_EXCEPT));
  fesetenv(&before);
}

SETUP static void trial(int n, int m, int p) {
  TRY(multiply(skips, n, m, p));
  TRY(multiply(threshold, n, m, p));
  TRY(multiply(difference, n, m, p));
  TRY(multiply(offset, n, m, p));
}

SETUP int main(int argc, char **argv) {
  name = argv[1];
  withSizes(trial, 29, 70, 40);
  withSizes(trial, 13, 33, 300);
}
