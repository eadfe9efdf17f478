// RUN: %hazard | %verdicts
// CHECK: @evens forced: fast only; threads: fast only.
// CHECK: @fields forced: fast only; threads: fast only.

/* Hazard: the cells between those that the loops use would overflow. Vectors load
 * them too, and must not compute with them. */
#include <fenv.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline))
enum { N = 300 };
static double A[N * N], B[N * N], C[N * N];

KERNEL void evens(int n, double *restrict c, const double *a) {
  for (int j = 0; j < n / 2; j++)
    for (int i = 0; i < n; i++) c[i * n + 2 * j] *= a[i * n + 2 * j];
}
KERNEL void fields(int n, double *restrict c, const double *a, const double *b) {
  for (int j = 0; j < n / 2; j++)
    for (int i = 0; i < n; i++) {
      c[i * n + j] = a[i * n + 2 * j] * b[i * n + 2 * j];
      c[i * n + j] -= a[i * n + 2 * j + 1] - b[i * n + 2 * j + 1];
    }
}
__attribute__((optnone)) int main(void) {
  for (int i = 0; i < N * N; i++) A[i] = B[i] = C[i] = i % 2 ? 1e300 : 1.5;
  evens(N, C, A);
  printf("%g %d\n", C[2], fetestexcept(FE_OVERFLOW | FE_INVALID));
  fields(N, C, A, B);
  printf("%g %d\n", C[2], fetestexcept(FE_OVERFLOW | FE_INVALID));
}
