// REQUIRES: sse2
// RUN: %hazard -fveclib=libmvec -fno-math-errno | %verdicts
// CHECK: @down_columns forced: not transformed; threads: not transformed.
// CHECK: @layer forced: not transformed; threads: not transformed.
// CHECK: @layer_by_rows forced: fast only; threads: fast only.

/* Hazard: with a vector maths library, a call gives other bits in a vectorised loop than in a scalar one.
   A new loop order must not change which of the two a cell gets. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define KERNEL __attribute__((noinline))
#define HARNESS __attribute__((noinline, optnone))
enum { N = 300 };

static double A[N][N], B[N][N], C[N][N];
KERNEL void layer(int n, int m) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += A[i][k] * B[k][j];
      C[i][j] = exp(-0.01 * sum);
    }
}
KERNEL void layer_by_rows(int n, int m) {
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < n; k++)
      for (int j = 0; j < m; j++) C[i][j] += A[i][k] * B[k][j];
    for (int j = 0; j < m; j++) C[i][j] = sin(C[i][j]);
  }
}
KERNEL void down_columns(int n, int m) {
  for (int j = 0; j < m; j++)
    for (int i = 1; i < n; i++) C[i][j] = 0.5 * C[i - 1][j] + exp(A[i][j]);
}
HARNESS static void report(const char *tag, int id) {
  uint64_t h = 1;
  for (size_t i = 0; i < sizeof C; i++) h = (h ^ ((const uint8_t *)C)[i]) * 0x100000001b3u;
  printf("%s %d %016llx\n", tag, id, (unsigned long long)h);
  memset(C, 0, sizeof C);
}
HARNESS int main(void) {
  volatile int v[][2] = {{1, 1}, {300, 131}, {131, 300}, {17, 33}, {300, 300}};
  uint32_t state = 1;
  for (int k = 0; k < 5; k++) {
    for (int i = 0; i < N * N; i++) {
      A[i / N][i % N] = (state = state * 1664525u + 1013904223u) / 4e9;
      B[i / N][i % N] = (state = state * 1664525u + 1013904223u) / 3e9;
    }
    layer(v[k][0], v[k][1]);
    report("layer", k);
    layer_by_rows(v[k][0], v[k][1]);
    report("layer_by_rows", k);
    down_columns(v[k][0], v[k][1]);
    report("down_columns", k);
  }
}
