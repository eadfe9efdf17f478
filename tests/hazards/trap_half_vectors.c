// REQUIRES: sse2
// RUN: %hazard -march=x86-64 --facet-max-x86-level=1 -fno-vectorize -fno-slp-vectorize | %verdicts
// CHECK: @ratios forced: fast only; threads: fast only.

/* Hazard: floats beside doubles go two at a time under SSE2, in registers that hold four. The other two must not be
 * divided, compared or converted as they happen to be. LLVM's own vectorisers do just that. */
#define _GNU_SOURCE
#include "Inputs/hazard.h"
enum { N = 101 };

static float A[N][N], B[N][N];
static double Out[N][N];
KERNEL void ratios(int n) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) Out[i][j] += A[i][j] / B[i][j] + (int)(A[i][j] * 3) + (A[i][j] < B[i][j]);
}
HARNESS int main(void) {
  volatile int n = N;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) A[i][j] = (i + j) % 7, B[i][j] = 1 + i * j % 5;
  feenableexcept(FE_INVALID | FE_DIVBYZERO);
  ratios(n);
  report("ratios", Out, sizeof Out);
}
