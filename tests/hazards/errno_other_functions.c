// RUN: %hazard | %verdicts
// CHECK: @angle forced: fast only; threads: fast only.
// CHECK: @decibels forced: fast only; threads: fast only.
// CHECK: @growth forced: fast only; threads: fast only.
// CHECK: @modulo forced: fast only; threads: fast only.
// CHECK: @narrow_log forced: fast only; threads: fast only.
// CHECK: @power forced: fast only; threads: fast only.
// CHECK: @root forced: fast only; threads: fast only.
// CHECK: @two_tests forced: fast only; threads: fast only.

/* Hazard: each call of libm is made only where it cannot fail, under a branch or a choice. Made for any other cell, or
 * for a spare lane, it would set errno or raise a flag. */
#include "Inputs/hazard.h"
enum { N = 67 };

static double A[N][N], B[N][N], Out[N][N];
#define AFTER_SUM(name, statement)                                                                                     \
  KERNEL void name(int n) {                                                                                            \
    for (int i = 0; i < n; i++)                                                                                        \
      for (int j = 0; j < n; j++) {                                                                                    \
        double x = 0;                                                                                                  \
        for (int k = 0; k < n; k++) x += A[i][k] * B[k][j];                                                            \
        statement;                                                                                                     \
      }                                                                                                                \
  }
AFTER_SUM(root, Out[i][j] = x > 0 ? sqrt(x) : -1)
AFTER_SUM(narrow_log, Out[i][j] = (float)x > 0 ? log2f(x) : 0)
AFTER_SUM(decibels, if (x > 0) Out[i][j] = 10 * log10(x))
AFTER_SUM(angle, Out[i][j] = fabs(x) <= 1 ? acos(x) : 0)
AFTER_SUM(growth, if (fabs(x) < 3) Out[i][j] = exp(200 * x))
AFTER_SUM(power, Out[i][j] = x > 0 ? pow(x, 0.3) : x)
AFTER_SUM(modulo, if (x != 0) Out[i][j] = fmod(100, x))
AFTER_SUM(two_tests, if (x > -1 && j % 3) Out[i][j] = log1p(x))
#define RUN(kernel) kernel(n), report(#kernel, Out, sizeof Out)
HARNESS int main(void) {
  volatile int n = N;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) A[i][j] = (i + j) % 7 - 3, B[i][j] = i * j % 5 - 2;
  RUN(root), RUN(narrow_log), RUN(decibels), RUN(angle), RUN(growth), RUN(power), RUN(modulo), RUN(two_tests);
}
