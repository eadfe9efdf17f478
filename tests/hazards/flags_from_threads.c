// RUN: %hazard | %verdicts
// CHECK: @scores forced: fast only; threads: fast only.

/* Hazard: one cell overflows, and another fails in libm. Whichever thread computes it, the caller must find the flag
 * and errno. Nor may a thread keep a flag for the next call, or lose one that the caller had. */
#include "Inputs/hazard.h"
enum { N = 160 };

static double A[N][N], B[N][N], Out[N][N];
KERNEL void scores(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += A[i][k] * B[k][j];
      Out[i][j] = log(sum);
    }
}
HARNESS int main(void) {
  volatile int n = N;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) A[i][j] = 1 + (i + j) % 7, B[i][j] = 2 + i * j % 5;
  const double odd[] = {1e308, -1e9, 1};
  for (int row = 0; row < N; row += 31)
    for (int k = 0; k < 3; k++) {
      A[row][3] = odd[k];
      scores(n);
      report("scores", Out[row], sizeof Out[row]);
    }
  feraiseexcept(FE_UNDERFLOW);
  errno = EINTR;
  scores(n);
  report("earlier", Out, sizeof Out);
}
