// Nests inside a loop that cannot be modelled. Each gains only if it sees how the values that it is passed are related.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 --facet-parallel --facet-max-x86-level=1 | FileCheck %s
// RUN: %if sse2 %{ %facet-cc -O3 -march=x86-64-v3 -c %s -o %t.o -Rpass=facet 2>&1 | FileCheck %s --check-prefix=GAINS %}

#include "Inputs/harness.h"

static int steps;
SETUP static void step(void) { steps++; }

// LLVM counts to i + 1 with a second counter.
// CHECK-DAG: @accumulate ran fast
KERNEL void accumulate(int n, double *v, const double *d) {
  for (int i = 0; i < n - 1; i++) {
    step();
    // GAINS-DAG: :[[@LINE+1]]:5: remark: optimised: {{.*}}vectorised the loop at line [[@LINE+1]]
    for (int j = 0; j <= i; j++) {
      double g = 0;
      for (int k = 0; k <= i; k++)
        g += v[k * n + i + 1] * v[k * n + j];
      for (int k = 0; k <= i; k++)
        v[k * n + j] -= g * d[k];
    }
  }
}

// The counters move at different speeds, and one of them wraps. The column may be one that the nest writes.
// CHECK-DAG: @drifting ran fast
KERNEL void drifting(int n, unsigned from, double *v) {
  unsigned turn = from;
  for (long i = 0, m = n; 2 * i < n; i++, m -= 2, turn += 3) {
    step();
    for (long j = 0; j < m; j++)
      for (long k = 0; k < m; k++)
        v[k * n + j] -= 0.25 * v[k * n + i] + turn;
  }
}

// LLVM takes the row's offset with a mask.
// CHECK-DAG: @reflect_rows ran fast
KERNEL void reflect_rows(int n, double *a, const double *r) {
  for (int i = 0; i < n; i++) {
    step();
    double scale = 0;
    for (int k = i + 1; k < n; k++)
      scale += fabs(a[i * n + k]);
    if (scale == 0)
      continue;
    // GAINS-DAG: :[[@LINE+1]]:5: remark: optimised: {{.*}}vectorised the loop at line [[@LINE+1]]
    for (int j = i + 1; j < n; j++) {
      double s = 0;
      for (int k = i + 1; k < n; k++)
        s += a[j * n + k] * a[i * n + k];
      for (int k = i + 1; k < n; k++)
        a[j * n + k] += s * r[k];
    }
  }
}

// LLVM carries the tested cell from one column to the next. It may be one that the nest writes.
// CHECK-DAG: @tested_cell ran fast and original
// GAINS-DAG: remark: optimised: {{.*}}vectorised the loop at line [[@LINE+5]]
KERNEL void tested_cell(int n, double *q, const double *r) {
  for (int k = n - 1; k >= 0; k--) {
    step();
    for (int j = k; j < n; j++)
      if (r[k * n + k] != 0) {
        double s = 0;
        for (int i = k; i < n; i++)
          s += r[i * n + k] * q[i * n + j];
        s = -s / r[k * n + k];
        for (int i = k; i < n; i++)
          q[i * n + j] += s * r[i * n + k];
      }
  }
}

// The end of the block is computed twice, in different widths.
// CHECK-DAG: @blocked ran fast
KERNEL void blocked(int n, int side, double *a) {
  for (int first = 0; first < n; first += side) {
    int end = MIN(first + side, n);
    step();
    // GAINS-DAG: :[[@LINE+1]]:5: remark: optimised: {{.*}}packed
    for (int i = end; i < n; i++)
      for (int j = end; j < n; j++) {
        double s = a[i * n + j];
        for (int k = first; k < end; k++)
          s -= a[i * n + k] * a[k * n + j];
        a[i * n + j] = s;
      }
  }
}

typedef struct {
  double **rows;
} Matrix;

// The store of a byte may change the table's address, which is then loaded again.
// CHECK-DAG: @reloaded ran fast only
// CHECK-DAG: @replaced ran original only
// CHECK-DAG: @replaced_late ran original only
#define RELOADS(name, term)                                                                                            \
  KERNEL void name(int n, Matrix *m, unsigned char *flag) {                                                            \
    double **before = m->rows;                                                                                         \
    *flag ^= 8;                                                                                                        \
    double **after = m->rows;                                                                                          \
    for (int j = 1; j < n; j++)                                                                                        \
      for (int i = 0; i < n; i++)                                                                                      \
        after[i][j] += term;                                                                                           \
  }
RELOADS(reloaded, before[i][0] * before[i][j])
RELOADS(replaced, before[i][0] * before[i][j])
// Here the nest meets the later value first.
RELOADS(replaced_late, after[i][0] * before[i][j])

SETUP static void withTable(int n, int how) {
  static _Alignas(16) double *rows[100];
  static unsigned char flag;
  double *cells = doubles((n + 1) * n);
  for (int i = 0; i <= n; i++)
    rows[i] = cells + i * n;
  Matrix m = {rows};
  if (how == 2)
    replaced_late(n, &m, (unsigned char *)&m.rows);
  else if (how)
    replaced(n, &m, (unsigned char *)&m.rows);
  else
    reloaded(n, &m, &flag);
}

SETUP static void testCell(int n, int isShared) {
  double *q = doubles(n * n), *r = isShared ? q : doubles(n * n);
  r[n / 2 * (n + 1)] = 0;
  tested_cell(n, q, r);
}

SETUP static void trial(int n, int side, int unused) {
  TRY(accumulate(n, doubles(n * n), doubles(n)));
  TRY(drifting(n, -side, doubles(n * n)));
  TRY(reflect_rows(n, doubles(n * n), doubles(n)));
  TRY(testCell(n, 0));
  TRY(testCell(n, 1));
  TRY(blocked(n, side, doubles(n * n)));
  TRY(blocked(n, INT32_MAX - n, doubles(n * n)));
  for (int how = 0; how < 3; how++)
    TRY(withTable(n + 1, how));
}

int main(void) { withPositiveSizes(trial); }
