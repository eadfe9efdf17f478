// With AVX-512, the plain build would itself trap on the lanes that LLVM masks.
// RUN: %hazard -fno-vectorize | %verdicts
// CHECK: @below_diagonal forced: fast only; threads: fast only.
// CHECK: @greater forced: fast only; threads: fast only.
// CHECK: @modulo forced: fast only; threads: fast only.
// CHECK: @neighbours forced: fast only; threads: fast only.
// CHECK: @quotient forced: fast only; threads: fast only.
// CHECK: @root forced: fast only; threads: fast only.
// CHECK: @rounded forced: fast only; threads: fast only.
// CHECK: @square forced: fast only; threads: fast only.
// CHECK: @tiny forced: fast only; threads: fast only.
// CHECK: @to_float forced: fast only; threads: fast only.
// CHECK: @to_integer forced: fast only; threads: fast only.

/* Hazard: every exception but inexact traps, and each kernel skips just the cells on which its operation would raise
 * one. Sizes leave spare lanes and spare copies. */
#define _GNU_SOURCE
#include "Inputs/hazard.h"
#include <limits.h>
enum { N = 101 };

static double A[N][N], B[N][N], Out[N][N];
static float Narrow[N][N];
static int Top[N][N], Bottom[N][N], Whole[N][N];
#define BY_COLUMNS(name, statement)                                                                                    \
  KERNEL void name(int n) {                                                                                            \
    for (int j = 0; j < n; j++)                                                                                        \
      for (int i = 0; i < n; i++) statement;                                                                           \
  }
BY_COLUMNS(root, if (B[i][j] >= 0) Out[i][j] = sqrt(B[i][j]))
BY_COLUMNS(to_integer, if (A[i][j] < 1e9) Whole[i][j] = A[i][j])
BY_COLUMNS(to_float, if (A[i][j] < 1e9) Narrow[i][j] = A[i][j])
BY_COLUMNS(square, if (A[i][j] < 1e9) Out[i][j] = A[i][j] * A[i][j])
BY_COLUMNS(tiny, if (A[i][j] < 1e9) Out[i][j] = 1e-200 / A[i][j])
BY_COLUMNS(modulo, if (B[i][j] != 0) Out[i][j] = fmod(7, B[i][j]))
BY_COLUMNS(quotient, if (Bottom[i][j] > 0) Whole[i][j] = Top[i][j] / Bottom[i][j])
BY_COLUMNS(rounded, if (A[i][j] < 1e9) Whole[i][j] = lrint(A[i][j]))
BY_COLUMNS(greater, Out[i][j] = A[i][j] > B[i][j] ? A[i][j] : 1)
/* Only a row's product with itself would overflow. */
KERNEL void below_diagonal(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      for (int k = 0; k < n; k++) Out[i][j] += A[i][k] * A[j][k];
}
/* The last row is large, and meets the large weights only in the row after the last. */
KERNEL void neighbours(int n) {
  for (int i = 0; i < n - 1; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += A[i][k] * B[k][j] + A[i + 1][k];
      Out[i][j] = sum;
    }
}
#define RUN(kernel, result) kernel(n), report(#kernel, result, sizeof result)
HARNESS int main(void) {
  volatile int n = N;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      A[i][j] = i == j ? 1e200 : 1 + (i + j) % 7, B[i][j] = i * j % 5 - 1;
      Top[i][j] = INT_MIN, Bottom[i][j] = (i + j) % 5 - 1;
    }
  feenableexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
  RUN(root, Out), RUN(to_integer, Whole), RUN(to_float, Narrow), RUN(square, Out), RUN(tiny, Out), RUN(modulo, Out);
  RUN(quotient, Whole), RUN(rounded, Whole), RUN(greater, Out), RUN(below_diagonal, Out);
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) A[i][j] = i == N - 1 ? 1e200 : 1, B[i][j] = 1e200;
  RUN(neighbours, Out);
}
