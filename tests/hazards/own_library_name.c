// RUN: %hazard | %verdicts
// CHECK: @product forced: fast only; threads: fast only.

/* Hazard: the file has a private variable named free, which counts the unused cells of a pool,
 * and does not include <stdlib.h>. Beside it is a plain product of matrices. */
#include <stdio.h>

#define KERNEL __attribute__((noinline))
enum { N = 200 };
static double pool[3 * N * N];
static long free = 3 * N * N;

__attribute__((noinline)) double *take(long count) {
  free -= count;
  return pool + free;
}
KERNEL void product(int n, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}
__attribute__((optnone)) int main(void) {
  double *a = take(N * N), *b = take(N * N), *c = take(N * N);
  for (int i = 0; i < N * N; i++) a[i] = i % 7, b[i] = i % 5;
  product(N, c, a, b);
  printf("%ld %g %g\n", free, c[1], c[N * N - 1]);
}
