// RUN: %hazard | %verdicts
// CHECK: @roots forced: fast only; threads: fast only.

/* Hazard: the lanes share a test, and the root and the call behind it. None of
 * that changes along the inner loop, but the root must not run without its test. */
#include <fenv.h>
#include <math.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline))
enum { N = 200 };
static double A[N], B[N];

// As with -fno-math-errno.
double angle(double) __asm__("atan") __attribute__((const));

KERNEL void roots(int n, double *restrict a, const double *b) {
  for (int j = 0; j < n; j++)
    for (int k = 0; k < n; k++) a[j] += b[k] >= 0 ? angle(__builtin_elementwise_sqrt(b[k])) : 1;
}
__attribute__((optnone)) int main(void) {
  for (int i = 0; i < N; i++) B[i] = i % 3 - 1;
  roots(N, A, B);
  printf("%g %d\n", A[5], fetestexcept(FE_INVALID));
}
