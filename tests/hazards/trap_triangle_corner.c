// RUN: %hazard | %verdicts
// CHECK: @lower forced: fast only

/* Hazard: above the diagonal, the factors give infinity times zero, or overflow. The source never multiplies those. */
#include "Inputs/hazard.h"
enum { N = 61 };

static double A[N][N], B[N][N], Sums[N][N];
KERNEL void lower(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < n; k++) Sums[i][j] += A[i][k] * B[k][j];
}
HARNESS int main(void) {
  volatile int n = N;
  const double pairs[][2] = {{INFINITY, 0}, {1e200, 1e200}, {1e-200, 1e-200}};
  for (int pair = 0; pair < 3; pair++)
    for (int row = 0; row + 1 < N; row += 7) {
      for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) A[i][j] = 1 + (i + j) % 7, B[i][j] = 2 + i * j % 5, Sums[i][j] = 1;
      A[row][5] = pairs[pair][0];
      B[5][row + 1] = pairs[pair][1];
      lower(n);
      report("lower", Sums, sizeof Sums);
    }
}
