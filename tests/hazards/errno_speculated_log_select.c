// RUN: %hazard | %verdicts
// CHECK: @scores forced: fast only; threads: fast only.

/* Hazard: a logarithm that is chosen only for positive numbers. LLVM's IR already
 * computes it for all and selects, but the back end puts the scalar call behind
 * the test again. Once vectorised, it runs for every cell and sets errno. */
#include <errno.h>
#include <math.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline))
#define HARNESS __attribute__((noinline, optnone))
enum { N = 300 };

static double A[N][N], B[N][N], Score[N][N];
KERNEL void scores(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += A[i][k] * B[k][j];
      Score[i][j] = sum > 0 ? log(sum) : 0;
    }
}
HARNESS int main(void) {
  volatile int n = N;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) A[i][j] = (i + j) % 7 - 3, B[i][j] = (i * j) % 5 - 2;
  errno = 0;
  scores(n);
  int after = errno;
  double total = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) total += Score[i][j];
  printf("errno %d, %a\n", after, total);
}
