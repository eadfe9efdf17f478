// Light nests that no model holds, whose inner sums keep their order. Their outer iterations run side by side.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 --facet-max-x86-level=1 | FileCheck %s
// RUN: %if sse2 %{ %facet-cc -O3 -march=x86-64-v3 -c %s -o %t.o -Rpass=facet 2>&1 | FileCheck %s --check-prefix=GAINS %}

#include "Inputs/harness.h"

#define EACH(i, from, to) for (int i = from; i < to; i++)

// CHECK-DAG: @sparse_product ran fast only
// GAINS-DAG: :[[@LINE+2]]:3: remark: optimised: ran {{8|16}} iterations side by side
KERNEL void sparse_product(int n, int m, double *y, const double *x, const int *start, const int *column, const double *v) {
  EACH(r, 0, m) EACH(i, 0, n) {
    double s = 0;
    EACH(k, start[i], start[i + 1]) s += v[k] * x[column[k] * m + r];
    y[i * m + r] = s;
  }
}

// CHECK-DAG: @cosines ran fast only
// GAINS-DAG: :[[@LINE+2]]:3: remark: optimised: ran {{8|16}} iterations side by side
KERNEL void cosines(int n, int m, double *out, const double *in, const double *table) {
  EACH(c, 0, m) EACH(k, 0, n) {
    double s = 0;
    EACH(i, 0, n) s += in[i * m + c] * table[(2 * i + 1) * k % (4 * n)];
    out[k * m + c] = s;
  }
}

SETUP static void onRows(int n, int m) {
  int *start = words(n + 1), *column = words(3 * n);
  EACH(i, 0, n + 1) start[i] = i ? start[i - 1] + i % 4 : 0;
  EACH(k, 0, 3 * n) column[k] = (unsigned)column[k] % n;
  sparse_product(n, m, doubles(n * m), doubles(n * m), start, column, doubles(3 * n));
}

SETUP static void trial(int n, int m, int unused) {
  TRY(onRows(n, m));
  TRY(cosines(n, m, doubles(n * m), doubles(n * m), doubles(4 * n)));
}

int main(void) { withPositiveSizes(trial); }
