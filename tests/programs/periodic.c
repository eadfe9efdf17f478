// Grids whose edges wrap round, by a remainder.
// RUN: %force -O3 -march=native -g --cases near,far | FileCheck %s
// RUN: %force -O2 --facet-parallel --facet-max-x86-level=1 --cases near,far | FileCheck %s
// RUN: %facet-cc -O2 -c %s -o %t.o --facet-process-unprofitable --facet-print-plan --facet-max-x86-level=1 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PLAN

#include "Inputs/harness.h"

// PLAN-LABEL: plan for torus
// PLAN: [i0 - 1][i1]
// CHECK-DAG: near: @torus ran fast only
KERNEL void torus(int n, int m, double *next, const double *now) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      next[i * m + j] = now[(i + n - 1) % n * m + j] + now[(i + 1) % n * m + j] + now[i * m + (j + m - 1) % m] +
                        now[i * m + (j + 1) % m];
}

// PLAN-LABEL: plan for wide
// PLAN: [i0][i1 + 2]
// CHECK-DAG: near: @wide ran fast only
KERNEL void wide(size_t n, size_t m, double *next, const double *now) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < m; j++)
      next[i * m + j] = now[i * m + (j + 2) % m] - now[i * m + (j + m - 2) % m];
}

// CHECK-DAG: near: @window ran fast only
KERNEL void window(int n, int m, int reach, double *out, const double *in, const double *w) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int d = -reach; d <= reach; d++)
        sum += w[d + reach] * in[i * m + (j + d + m) % m];
      out[i * m + j] = sum;
    }
}

// CHECK-DAG: near: @rolled ran fast only
// CHECK-DAG: far: @rolled ran original only
KERNEL void rolled(int n, int m, int shift, double *out, const double *in) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      out[i * m + (j + shift) % m] = in[i * m + j];
}

// A negative dividend gives a negative remainder.
// CHECK-DAG: near: @before ran fast only
KERNEL void before(int n, int m, double *out, const double *in) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      out[i * m + j] = in[i * m + (j - 1) % m + 1];
}

// A face's value goes to both of its cells, and the last face's wraps round.
// PLAN-LABEL: plan for faces
// PLAN: argument 4[i0][i1 + 1] =
// CHECK-DAG: near: @faces ran fast only
KERNEL void faces(int n, int m, double *right, double *left, const double *q) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      int at = i * m + j, next = j < m - 1 ? at + 1 : at - (m - 1);
      right[at] = left[next] = q[at] + 0.5 * (q[next] - q[at]);
    }
}

static int periods;

SETUP static void trial(int n, int m, int reach) {
  TRY(torus(n, m, doubles(n * m), doubles(n * m)));
  TRY(wide(n, m, doubles(n * m), doubles(n * m)));
  TRY(window(n, m, reach, doubles(n * m), doubles(n * m), doubles(2 * reach + 1)));
  TRY(rolled(n, m, periods * m + reach, doubles(n * m), doubles(n * m)));
  TRY(before(n, m, doubles(n * m), doubles(n * m)));
  TRY(faces(n, m, doubles(n * m), doubles(n * m), doubles(n * m)));
}

int main(int argc, char **argv) {
  periods = isCase(argc, argv, "far") ? 2 : 1;
  withSizes(trial, 2, 2, 1);
  withSizes(trial, 5, 4, 3);
  withSizes(trial, 37, 53, 2);
}
