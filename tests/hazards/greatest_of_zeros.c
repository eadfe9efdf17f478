// RUN: %hazard | %verdicts
// CHECK: @column_greatest forced: not transformed; threads: not transformed.
// CHECK: @row_greatest forced: not transformed; threads: not transformed.

/* Hazard: fmax over values that include zeros of both signs. Which zero is returned depends on the
   order of the operands in the machine instruction, and must be the one that the plain compiler returns. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline))
#define HARNESS __attribute__((noinline, optnone))
enum { N = 300 };

static float A[N][N], R[N];
KERNEL void column_greatest(int n, int m) {
  for (int j = 0; j < m; j++) {
    float top = -INFINITY;
    for (int i = 0; i < n; i++) top = fmaxf(top, A[i][j]);
    R[j] = top;
  }
}
KERNEL void row_greatest(int n, int m) {
  for (int i = 0; i < n; i++) {
    float top = -INFINITY;
    for (int j = 0; j < m; j++) top = fmaxf(top, A[i][j]);
    R[i] = top;
  }
}
HARNESS static void report(const char *tag, int count) {
  printf("%s ", tag);
  for (int i = 0; i < count; i++) putchar(R[i] != 0 ? '.' : signbit(R[i]) ? '-' : '+');
  putchar('\n');
}
HARNESS int main(void) {
  volatile int v[][2] = {{1, 1}, {300, 131}, {131, 300}, {17, 33}, {300, 300}};
  const float pool[] = {0.0f, -0.0f, -1, -2};
  uint32_t state = 1;
  for (int k = 0; k < 5; k++) {
    for (int i = 0; i < N * N; i++) A[i / N][i % N] = pool[(state = state * 1664525u + 1013904223u) >> 30];
    column_greatest(v[k][0], v[k][1]);
    report("columns", v[k][1]);
    row_greatest(v[k][0], v[k][1]);
    report("rows", v[k][0]);
  }
}
