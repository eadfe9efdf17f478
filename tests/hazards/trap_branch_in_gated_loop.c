// RUN: %hazard | %verdicts
// CHECK: @spread forced: fast only; threads: fast only.

/* Hazard: a loop behind a test of the data has a test of its own, round a store
 * whose place is data too. Both tests must hold for the store. */
#include <stdio.h>

#define KERNEL __attribute__((noinline))
enum { N = 50 };
static double Wet[N], Rain[N][N], Out[2 * N];
static int First[N];

KERNEL void spread(int n, const double *wet, double (*rain)[N], const int *first, double *restrict out) {
  for (int i = 0; i < n; i++)
    if (wet[i] > 0.5)
      for (int j = 0; j < n; j++)
        if (rain[i][j] > 0) out[first[i] + j] = wet[i];
}
__attribute__((optnone)) int main(void) {
  for (int i = 0; i < N; i++) {
    Wet[i] = i % 4 * (i + 1), First[i] = i * 7 % N;
    for (int j = 0; j < N; j++) Rain[i][j] = (i + j) % 5 - 3;
  }
  spread(N, Wet, Rain, First, Out);
  for (int i = 0; i < 2 * N; i++) printf("%g\n", Out[i]);
}
