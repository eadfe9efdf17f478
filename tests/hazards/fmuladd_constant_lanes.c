// RUN: %hazard | %verdicts
// CHECK: @project forced: fast only; threads: fast only.

/* Hazard: a counter of few values is multiplied by a constant and added to data,
 * in one fused operation. If the counter becomes a vector of constants, LLVM
 * folds the product, and so rounds it, which the source's loop does not. */
#include <stdio.h>

#define KERNEL __attribute__((noinline))
#define HARNESS __attribute__((noinline, optnone))
enum { N = 400, BANDS = 16 };

static float Out[N][BANDS], X[N][N], Weight[N][BANDS];
KERNEL void project(int n) {
  for (int band = 0; band < BANDS; band++)
    for (int i = 0; i < n; i++) {
      float sum = 0;
      for (int k = 0; k < n; k++) sum += (band * 0.1f + X[i][k]) * Weight[k][band];
      Out[i][band] = sum;
    }
}
HARNESS int main(void) {
  volatile int n = N;
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < N; k++) X[i][k] = (7 * i + k) % 101 / 7.f;
    for (int band = 0; band < BANDS; band++) Weight[i][band] = (i + band) % 11 / 3.f;
  }
  project(n);
  double total = 0;
  for (int i = 0; i < N; i++)
    for (int band = 0; band < BANDS; band++) total += Out[i][band];
  printf("%a\n", total);
}
