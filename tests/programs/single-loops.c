// A single loop is optimised only if LLVM leaves costly work in it scalar. A nest whose costly work lies behind a branch
// is left to a race.
// REQUIRES: avx2
// RUN: %facet-cc -O3 -march=x86-64-v3 -Rpass=facet -Rpass-missed=facet -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SAID --implicit-check-not=remark:
// RUN: %facet-cc -O3 -march=x86-64-v3 --facet-race=false -Rpass-missed=facet -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNRACED
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 --facet-parallel | FileCheck %s
// RUN: %trace -O3 -march=x86-64-v3 | FileCheck %s --check-prefix=RACED

#include "Inputs/harness.h"

// CHECK-DAG: @softmax ran fast
KERNEL void softmax(int n, float *out, const float *in) {
  float sum = 0;
  // SAID: :[[@LINE+1]]:3: remark: optimised: {{.*}}computed exp in vectors
  for (int i = 0; i < n; i++)
    sum += out[i] = expf(in[i] - 1);
  for (int i = 0; i < n; i++)
    out[i] /= sum;
}

// CHECK-DAG: @roots ran fast
KERNEL void roots(int n, float *out, const float *in) {
  // SAID: :[[@LINE+1]]:3: remark: optimised: vectorised
  for (int i = 0; i < n; i++)
    out[i] = sqrtf(in[i] + 0.99f);
}

// CHECK-DAG: @energy ran fast
KERNEL double energy(int n, const double *x) {
  double sum = 0;
  // SAID: :[[@LINE+1]]:3: remark:
  for (int i = 0; i < n; i++)
    sum += 1 / sqrt(x[i] * x[i] + 1);
  return sum;
}

KERNEL double plain(int n, double *y, const double *x) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    y[i] /= x[i];
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  return sum;
}

// LLVM may regroup this sum, so no race may choose between its bits and others.
void directed(int n, double *restrict sums, const double a[n][n]) {
  // SAID: :[[@LINE+1]]:3: remark: optimised: {{.*}} or more{{( \(.*\))?}} [-Rpass
  for (int j = 0; j < n; j++) {
    double sum = 0;
#pragma clang loop vectorize(enable)
    for (int i = 0; i < n; i++)
      sum += a[i][j];
    sums[j] = sum;
  }
}

// CHECK-DAG: @masked ran fast
// RACED: @masked ran fast and original
KERNEL void masked(int n, int m, double *restrict u, const double *depth) {
  // SAID: :[[@LINE+2]]:3: remark: optimised: {{.*}}computed pow in vectors, skipped work {{.*}}; runs when it proves faster when timed
  // UNRACED: :[[@LINE+1]]:3: remark: not optimised
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (depth[i * m + j] > -0.9)
        u[i * m + j] /= 1 + pow(1 + depth[i * m + j], 1.3);
}

SETUP static void trial(int n, int m, int unused) {
  TRY(softmax(n * m, floats(n * m), floats(n * m)));
  TRY(roots(n * m, floats(n * m), floats(n * m)));
  TRY(keepReal(energy(n * m, doubles(n * m))));
  TRY(keepReal(plain(n * m, doubles(n * m), doubles(n * m))));
  TRY(masked(n, m, doubles(n * m), doubles(n * m)));
}

int main(void) {
  withAllSizes(trial);
  for (int call = 0; call < 4; call++)
    withSizes(trial, 40, 50, 0);
}
