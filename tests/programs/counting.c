// Counters that are collapsed or step by a parameter, flags that choose bounds, and addresses that are chosen.
// RUN: %force -O3 -march=native -g --cases whole,ragged | FileCheck %s
// RUN: %force -O2 --facet-parallel --facet-max-x86-level=1 --cases whole,ragged | FileCheck %s
// RUN: %facet-cc -O2 -c %s -o %t.o --facet-process-unprofitable --facet-print-plan --facet-max-x86-level=1 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PLAN

#include "Inputs/harness.h"

// PLAN-LABEL: plan for collapsed
// PLAN: S{{.}}[i0, i1, i2] :
// CHECK-DAG: whole: @collapsed ran fast only
// CHECK-DAG: ragged: @collapsed ran fast
KERNEL void collapsed(int first, int end, int m, int p, double *c, const double *a, const double *b) {
  for (int job = first; job < end; job++) {
    double sum = 0;
    for (int k = 0; k < p; k++)
      sum += a[job / m * p + k] * b[k * m + job % m];
    c[job] = sum;
  }
}

// PLAN-LABEL: plan for three_in_one
// PLAN: S{{.}}[i0, i1, i2, i3] :
// CHECK-DAG: whole: @three_in_one ran fast only
KERNEL void three_in_one(size_t n, size_t m, size_t p, double *y, const double *x) {
  for (size_t at = 0; at < n * m * p; at++) {
    size_t k = at % p, j = at / p % m, i = at / p / m;
    for (size_t l = 0; l < p; l++)
      y[(k * m + j) * n + i] = y[(k * m + j) * n + i] * 0.5 + x[j * p + l];
  }
}

// CHECK-DAG: whole: @every_nth ran fast only
// CHECK-DAG: ragged: @every_nth ran fast only
KERNEL int every_nth(int length, int step, int taps, double *out, const double *in, const double *w) {
  int made = 0;
  for (int at = 0; at < length; at += step) {
    double sum = 0;
    for (int t = 0; t < taps; t++)
      sum += w[t] * in[at + t];
    out[made++] = sum;
  }
  return made;
}

// CHECK-DAG: whole: @downwards ran fast only
// CHECK-DAG: ragged: @downwards ran fast only
KERNEL void downwards(long last, long step, int m, double *a) {
  for (int j = 0; j < m; j++)
    for (long i = last; i >= 0; i -= step)
      a[j * (last + 1) + i] += j;
}

// CHECK-DAG: whole: @groups ran fast only
// CHECK-DAG: ragged: @groups ran original only
KERNEL void groups(int n, int width, int size, double *restrict y, const double *x, const double *scale) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= width - size; j += size)
      for (int k = 0; k < size; k++)
        y[i] += x[i * width + j + k] * scale[(i * width + j) / size];
}

// PLAN: nest triangle loop {{[0-9]+$}}
// PLAN: nest triangle loop {{[0-9]+}} case 2
// CHECK-DAG: whole: @triangle ran fast only
KERNEL void triangle(int n, int p, int isUpper, double *c, const double *a) {
  for (int j = 0; j < n; j++) {
    int first = isUpper ? 0 : j, last = isUpper ? j : n - 1;
    for (int k = 0; k < p; k++)
      for (int i = first; i <= last; i++)
        c[j * n + i] += a[k * n + j] * a[k * n + i];
  }
}

// No subscript is data, and the cell before the first row is never read.
// PLAN-LABEL: plan for upwind
// PLAN-NOT: a0
// PLAN: nest upwind
// CHECK-DAG: whole: @upwind ran fast only
KERNEL void upwind(int n, int m, double *flux, const double *flow, const double *q) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      int donor = flow[i * m + j] > 0 ? j - 1 : j;
      flux[i * m + j] = flow[i * m + j] * q[i * m + donor];
    }
}

// PLAN-LABEL: plan for walls
// PLAN: [i0 - 1][i1
// CHECK-DAG: whole: @walls ran fast only
KERNEL void walls(int n, int m, double *restrict next, const double *now) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) {
      int here = y * m + x, above = y == 0 ? here : here - m, below = y == n - 1 ? here : here + m;
      next[here] = now[above] + now[below] - now[here];
    }
}

// CHECK-DAG: whole: @sorted_out ran fast only
KERNEL void sorted_out(int n, int m, double *low, double *high, const double *x) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      (x[i * m + j] < 0 ? low : high)[i * m + j] += x[i * m + j];
}

// CHECK-DAG: whole: @symmetric ran fast only
KERNEL void symmetric(int n, int m, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < m; j++)
        c[i * m + j] += a[i < k ? i * n + k : k * n + i] * b[k * m + j];
}

// CHECK-DAG: whole: @last_sum ran fast only
KERNEL double last_sum(int n, int m, int p, double *c, const double *a, const double *b) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      sum = 0;
      for (int k = 0; k < p; k++)
        sum += a[i * p + k] * b[k * m + j];
      c[i * m + j] = 2 * sum;
    }
  return sum;
}

static int extra;

SETUP static double *outflow(int n, int m) {
  double *flow = doubles(n * m);
  flow[0] = -1;
  return flow;
}

SETUP static void trial(int n, int m, int p) {
  TRY(collapsed(m + extra, n * m, m, p, doubles(n * m), doubles(n * p), doubles(p * m)));
  TRY(three_in_one(n, m, p, doubles(n * m * p), doubles(m * p)));
  TRY(keepBits(every_nth(n * m - extra, m, p, doubles(n), doubles((n - 1) * m + p), doubles(p))));
  TRY(downwards(n * p + extra, p, m, doubles((n * p + extra + 1) * m)));
  TRY(groups(n, m * p + extra, p, doubles(n), doubles(n * (m * p + extra)), doubles(n * (m + 1))));
  for (int isUpper = 0; isUpper < 2; isUpper++)
    TRY(triangle(n, p, isUpper, doubles(n * n), doubles(n * p)));
  TRY(upwind(n, m, doubles(n * m), outflow(n, m), doubles(n * m)));
  TRY(walls(n, m, doubles(n * m), doubles(n * m)));
  TRY(sorted_out(n, m, doubles(n * m), doubles(n * m), doubles(n * m)));
  TRY(symmetric(n, m, doubles(n * m), doubles(n * n), doubles(n * m)));
  TRY(keepReal(last_sum(n, m, p, doubles(n * m), doubles(n * p), doubles(p * m))));
}

int main(int argc, char **argv) {
  extra = isCase(argc, argv, "ragged");
  withSizes(trial, 3, 2, 2);
  withSizes(trial, 16, 16, 3);
  withSizes(trial, 37, 21, 7);
}
