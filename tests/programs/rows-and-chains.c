// The ends of rows, copies that are left over, and sums beside a sweep.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 | FileCheck %s
// RUN: %facet-cc -O3 -march=native -c %s -o %t.o -Rpass=facet 2>&1 | FileCheck %s --check-prefix=STEPS
// RUN: %facet-cc -O3 -march=native -c %s -o %t.o --facet-only-func=totals --facet-print-plan 2>&1 | grep '^version '
// CHECK-DAG: @sweep ran fast
// CHECK-DAG: @in_place ran fast
// CHECK-DAG: @rod ran fast
// CHECK-DAG: @totals ran fast
// CHECK-DAG: @rotate ran fast
// CHECK-DAG: @colours ran fast

#include "Inputs/harness.h"

// Its last vector may run twice. LLVM writes at - 1 with a constant of 2^32 - 1.
KERNEL float sweep(int n, int m, float *next, const float *u, const float *k) {
  float residual = 0;
  // STEPS: chains.c:[[@LINE+1]]:{{.*}} optimised: {{.*}}vectorised
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++) {
      int at = i * m + j;
      float inflow = k[at - 1] * u[at - 1] + k[at + 1] * u[at + 1] + k[at - m] * u[at - m] + k[at + m] * u[at + m];
      float change = inflow / (k[at - 1] + k[at + 1] + k[at - m] + k[at + m]) / k[at] - u[at];
      residual += change * change;
      next[at] = u[at] + 0.8f * change;
    }
  return residual;
}

// The twin: no point may run twice.
KERNEL void in_place(int n, int m, float *next, const float *u) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      next[i * m + j] += u[i * m + j] + u[(i + 1) * m + j];
}

KERNEL void rod(int steps, int n, double *a, double *b) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i <= n; i++)
      b[i] = (a[i - 1] + a[i + 1]) / 2;
    for (int i = 1; i <= n; i++)
      a[i] = (b[i - 1] + b[i + 1]) / 2;
  }
}

// A few channels get a version of their own.
KERNEL void totals(int pixels, int channels, double *total, const float *image) {
  for (int c = 0; c < channels; c++)
    for (int p = 0; p < pixels; p++)
      total[c] += image[p * channels + c];
}

// Structures of two and three fields, which are loaded and stored together.
KERNEL void rotate(long n, long m, float z[n][m][2], const float w[m][2]) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++) {
      float re = z[i][j][0], im = z[i][j][1];
      z[i][j][0] = re * w[j][0] - im * w[j][1];
      z[i][j][1] = re * w[j][1] + im * w[j][0];
    }
}

KERNEL void colours(long n, long m, uint8_t grey[n][m], const uint8_t rgb[n][m][3]) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++)
      grey[i][j] = (rgb[i][j][0] * 77 + rgb[i][j][1] * 150 + rgb[i][j][2] * 29) >> 8;
}

SETUP static void trial(int n, int m, int p) {
  TRY(keepReal(sweep(n, m * p, floats(n * m * p), floats(n * m * p), floats(n * m * p))));
  TRY(in_place(n, m, floats(n * m), floats((n + 1) * m)));
  TRY(totals(n, m, doubles(m), floats(n * m)));
  TRY(rotate(n, m, floats(n * m * 2), floats(m * 2)));
  TRY(colours(n, m, bytes(n * m), bytes(n * m * 3)));
  TRY(rod(n, m * p, doubles(m * p + 2), doubles(m * p + 2)));
}

SETUP int main(void) { withAllSizes(trial); }
