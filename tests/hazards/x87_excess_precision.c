// REQUIRES: sse2
// RUN: %hazard -mno-sse2 | %verdicts
// CHECK: @product forced: not transformed; threads: not transformed.

/* Hazard: x86-64 with SSE but without SSE2, so that doubles are computed in the
 * x87 unit. A sum keeps 64 bits of precision while it stays in a register, and
 * is rounded to 53 wherever it is stored or spilled. */
#include <stdio.h>
#include <string.h>

#define KERNEL __attribute__((noinline))
#define HARNESS __attribute__((noinline, optnone))
enum { N = 400 };

static double A[N][N], B[N][N], C[N][N];
KERNEL void product(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += A[i][k] * B[k][j];
      C[i][j] = sum;
    }
}
HARNESS int main(void) {
  volatile int n = N;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) A[i][j] = (i + j) % 13 / 7., B[i][j] = (i * j) % 11 / 3.;
  product(n);
  /* No double can be passed to printf here. */
  unsigned long long hash = 0, bits;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) memcpy(&bits, &C[i][j], sizeof bits), hash = hash * 31 + bits;
  printf("%016llx\n", hash);
}
