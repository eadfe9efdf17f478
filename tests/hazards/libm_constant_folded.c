// RUN: %hazard -fno-math-errno | %verdicts
// CHECK: @modes forced: fast only; threads: fast only.

/* Hazard: sinhf of a counter that has few values. If the counter becomes a vector
 * of constants, LLVM folds the calls, through the sinh of doubles, whose rounded
 * result is not always that of libm's sinhf. */
#include <math.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline))
#define HARNESS __attribute__((noinline, optnone))
enum { N = 400, MODES = 16 };

static float A[N][N], B[N][MODES], Out[N][MODES];
KERNEL void modes(int n) {
  for (int m = 0; m < MODES; m++)
    for (int i = 0; i < n; i++) {
      float sum = 0;
      for (int k = 0; k < n; k++) sum += A[i][k] * B[k][m] * sinhf(m * 0.37f);
      Out[i][m] = sum;
    }
}
HARNESS int main(void) {
  volatile int n = N;
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < N; k++) A[i][k] = (i + k) % 7 / 7.f;
    for (int m = 0; m < MODES; m++) B[i][m] = (i + m) % 5;
  }
  modes(n);
  double total = 0;
  for (int i = 0; i < N; i++)
    for (int m = 0; m < MODES; m++) total += Out[i][m];
  printf("%a\n", total);
}
