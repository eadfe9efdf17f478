// A value passes from one nest to the next, so a statement without loops lands
// in a strip of the fused nests.
//
// RUN: %force -O3 -march=native --facet-stmt-granularity=scalar-indep | FileCheck %s

#include <math.h>
#include <stdio.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))

// CHECK: @three_nests ran fast
__attribute__((noinline)) float three_nests(int n, int p, int m, int lda, int ldb, int ldy, float s,
                                            float *a, float *b, const float *x, const float *y) {
  for (int i = 0; i <= n - 2; i++)
    for (int j = 0; j < n; j++)
      if (j + 5 != i)
        b[i * ldb + j] = 0.5f * (b[i * ldb + j] + y[i * ldy + j] / (1 + sqrtf(fabsf(a[i * lda + j]))));
  for (int i = 0; i < p; i++) {
    a[i * lda + i + 1] = fminf(a[i * lda + i + 1], fminf(s, x[2 * i * p + i])) + 0.01f;
    for (int j = 0; j < n; j++) {
      s = MIN(x[j * p + i], fminf(a[i * lda + j + 1], 0.25f)) + 0.01f;
      b[j * ldb + i] -= x[j * p + i] * y[(n - j - 1) * ldy + i];
    }
  }
  for (int i = 0; i < p - 1; i++)
    for (int j = 0; j < m; j++)
      a[j * lda + i] = 0.5f * (a[j * lda + i] + MIN(s, a[j * lda + i]));
  return s;
}

int main(void) {
  enum { Cells = 10000 };
  static float a[Cells], b[Cells], x[Cells], y[Cells];
  for (int i = 0; i < Cells; i++)
    a[i] = i % 7 * 0.1f, b[i] = i % 5, x[i] = i % 11 * 0.03f, y[i] = i % 3;
  volatile int n = 40, row = 50;
  printf("%a\n", three_nests(n, n - 3, n + 1, row, row, row, 0.2f, a, b, x, y));
  for (int i = 0; i < Cells; i++)
    printf("%a %a\n", a[i], b[i]);
}
