// The trace says why each call that ran the original did so.
//
// RUN: %trace --facet-race=false -O2 -gline-tables-only | FileCheck %s --implicit-check-not=because

#include <stdio.h>
#include <stdlib.h>

// CHECK-DAG: add:[[#@LINE+5]]: 2 because the loops are too short to gain
// CHECK-DAG: add:[[#@LINE+4]]: 3 because to overlaps from
// CHECK-DAG: add:[[#@LINE+3]]: 1 because the rows of to overlap one another
// CHECK-DAG: @add ran fast and original (fast 4, original 6)
__attribute__((noinline)) void add(long n, long row, double *to, const double *from) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      to[j * row + i] += from[j * row + i];
}

int main(void) {
  enum { N = 1000 };
  double *a = calloc(N * N + 1, sizeof *a), *b = malloc(N * N * sizeof *b);
  for (int i = 0; i < N * N; i++)
    b[i] = i % 7;
  for (int i = 0; i < 4; i++)
    add(N, N, a, b);
  add(2, N, a, b);
  add(3, N, a, b);
  for (int i = 0; i < 3; i++)
    add(N, N, a + 1, a);
  add(N, N - 1, a, b);
  printf("%a %a\n", a[12345], a[N * N - 1]);
}
