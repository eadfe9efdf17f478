// RUN: %hazard | %verdicts
// CHECK: @sweep forced: fast only; threads: fast only.

/* Hazard: invalid operations and division by zero are made to trap, as many simulation codes do. Every
 * divisor is at least 3, and the number of rows is not a multiple of any vector length. */
#define _GNU_SOURCE
#include <fenv.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline))
#define HARNESS __attribute__((noinline, optnone))
enum { N = 301, M = 203 };
static double x[N][M], a[N][M], b[N][M];

KERNEL void sweep(int n, int m, double x[n][m], double a[n][m], double b[n][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 1; j < m; j++) x[i][j] = (a[i][j] + x[i][j - 1]) / b[i][j];
}
HARNESS int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++) x[i][j] = 1, a[i][j] = i + j, b[i][j] = 3 + j % 11;
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  sweep(N, M, x, a, b);
  printf("%a %a\n", x[0][M - 1], x[N - 1][M - 1]);
}
