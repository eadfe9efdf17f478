// Loops whose bounds follow one another's counters.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 --facet-parallel --facet-max-x86-level=1 | FileCheck %s
// RUN: %facet-cc -O3 -march=x86-64-v3 -c %s -o %t.o --facet-print-plan 2>&1 | FileCheck %s --check-prefix=PLAN
// REQUIRES: sse2

#include "Inputs/harness.h"

// PLAN-LABEL: plan for polynomials
// PLAN: vectorise i
// CHECK-DAG: @polynomials ran fast only
KERNEL void polynomials(int n, int m, const double *a, const double *b, double *c) {
  for (int k = 0; k < n + m - 1; k++) {
    double sum = 0;
    for (int i = MAX(0, k - m + 1); i <= MIN(k, n - 1); i++)
      sum += a[i] * b[k - i];
    c[k] = sum;
  }
}

// PLAN-LABEL: plan for lower_products
// PLAN: unrollAndJam
// PLAN: stage
// CHECK-DAG: @lower_products ran fast only
KERNEL void lower_products(int n, int m, const double a[n][m], double c[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = j; i < n; i++) {
      double sum = 0;
      for (int k = 0; k < m; k++)
        sum += a[i][k] * a[j][k];
      c[j][i] = c[j][i] * 0.5 + sum;
    }
}

// Each row starts from the one that was finished last, so no rows can be blocked.
// PLAN-LABEL: plan for substitution
// PLAN: stage copy of
// CHECK-DAG: @substitution ran fast only
KERNEL void substitution(int n, int m, const double a[n][n], double b[n][m]) {
  for (int j = n - 1; j >= 0; j--)
    for (int k = j + 1; k < n; k++)
      for (int i = 0; i < m; i++)
        b[j][i] -= a[j][k] * b[k][i];
}

// PLAN-LABEL: plan for folding
// PLAN: splitIndexSet
// CHECK-DAG: @folding ran fast only
KERNEL void folding(int n, unsigned char best[n][n]) {
  for (int i = n - 2; i >= 0; i--)
    for (int j = i + 1; j < n; j++) {
      int most = MAX(best[i + 1][j], best[i][j - 1]);
      for (int k = i + 1; k < j; k++)
        most = MAX(most, best[i][k] + best[k + 1][j]);
      best[i][j] = most;
    }
}

// Twelve rows take the terms from outside them all together, and so out of order.
// PLAN-LABEL: plan for brackets
// PLAN: tile {{.*}} by 12
// CHECK-DAG: @brackets ran fast only
KERNEL void brackets(int n, unsigned cost[n][n], const unsigned *size) {
  for (int i = n - 2; i >= 0; i--)
    for (int j = i + 1; j < n; j++) {
      unsigned least = -1;
      for (int k = i; k < j; k++)
        least = MIN(least, cost[i][k] + cost[k + 1][j] + size[i] * size[j + 1]);
      cost[i][j] = least;
    }
}

// A sum of reals keeps its order.
// PLAN-LABEL: plan for inside
// PLAN-NOT: tile {{.*}} by 12
// CHECK-DAG: @inside ran fast only
KERNEL void inside(int n, double p[n][n]) {
  for (int i = n - 2; i >= 0; i--)
    for (int j = i + 1; j < n; j++)
      for (int k = i; k < j; k++)
        p[i][j] += 0.01 * p[i][k] * p[k + 1][j];
}

// The inner loop goes across the rows.
// PLAN-LABEL: plan for by_columns
// PLAN: wavefront
// CHECK-DAG: @by_columns ran fast only
KERNEL void by_columns(int n, int m, unsigned t[m][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++)
      t[j][i] = MAX(t[j - 1][i] + 3, t[j][i - 1] + 5) ^ t[j - 1][i - 1];
}

// The source loads a row of hops only where it finds a shorter way.
// CHECK-DAG: @hops ran fast only
// CHECK-DAG: @hops_missing ran original only
#define HOPS(name)                                                                                                     \
  KERNEL void name(int n, unsigned **way, unsigned **hop) {                                                            \
    for (int k = 0; k < n; k++)                                                                                        \
      for (int i = 0; i < n; i++)                                                                                      \
        for (int j = 0; j < n; j++)                                                                                    \
          if (way[i][k] + way[k][j] < way[i][j])                                                                       \
            way[i][j] = way[i][k] + way[k][j], hop[i][j] = hop[i][k];                                                  \
  }
HOPS(hops)
HOPS(hops_missing)

SETUP static unsigned **table(int n, unsigned mask) {
  unsigned **rows = malloc(n * sizeof *rows), *cells = words(n * n);
  for (int at = 0; at < n * n; at++)
    cells[at] &= mask, rows[at / n] = cells + at / n * n;
  return rows;
}

SETUP static void trial(int n, int m, int p) {
  TRY(polynomials(n, m, doubles(n), doubles(m), doubles(n + m - 1)));
  TRY(lower_products(n, m, doubles(n * m), doubles(n * n)));
  TRY(substitution(n, m, doubles(n * n), doubles(n * m)));
  TRY(folding(n, bytes(n * n)));
  TRY(brackets(n, words(n * n), words(n + 1)));
  TRY(inside(n, doubles(n * n)));
  TRY(by_columns(n, m, words(n * m)));
  TRY(hops(n, table(n, 1023), table(n, 255)));
  TRY(hops_missing(n, table(n, 0), (unsigned **)(uintptr_t)p));
}

int main(void) {
  withSizes(trial, 3, 2, 8);
  withSizes(trial, 17, 70, 8);
  withSizes(trial, 130, 49, 8);
}
