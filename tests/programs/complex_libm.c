// The functions of complex numbers set at most errno, though LLVM does not know that.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 -fno-math-errno --facet-prefer-gangs | FileCheck %s

#include "Inputs/harness.h"

#include <complex.h>

// CHECK-DAG: @transform ran fast only
KERNEL void transform(int n, int m, const double complex *in, double complex *out) {
  for (int f = 0; f < n; f++)
    for (int t = 0; t < n; t++) {
      double complex turn = cexp(-6.28 * f * t / n * I);
      for (int r = 0; r < m; r++)
        out[r * n + f] += in[r * n + t] * turn;
    }
}

// CHECK-DAG: @polar ran fast only
KERNEL void polar(int n, int m, const float complex *in, float *out) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      out[i * m + j] = cabsf(in[i * m + j]) + cargf(in[j]) + cimagf(cpowf(in[i], csqrtf(in[j])));
}

// Some of these overflow.
// CHECK-DAG: @lengths ran fast only
KERNEL void lengths(int n, int m, const double complex *in, double *out) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      out[i * m + j] = cabs(in[i * m + j] * 1.7e308);
}

SETUP static void trial(int n, int m, int unused) {
  TRY(transform(n, m, doubles(2 * n * m), doubles(2 * n * m)));
  TRY(polar(n, m, floats(2 * n * m), floats(n * m)));
  TRY(lengths(n, m, doubles(2 * n * m), doubles(n * m)));
}

int main(void) { withPositiveSizes(trial); }
