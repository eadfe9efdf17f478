// Triangles whose rows lie end to end, in the ways that people address them.
// RUN: %force -O3 -march=native -g --cases apart,overlapping | FileCheck %s
// RUN: %force -O2 --facet-parallel --facet-max-x86-level=1 --cases apart,overlapping | FileCheck %s
// RUN: %facet-cc -O2 -c %s -o %t.o --facet-process-unprofitable --facet-print-plan --facet-max-x86-level=1 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PLAN

#include "Inputs/harness.h"

// PLAN-LABEL: plan for running_start
// PLAN: in a table
// CHECK-DAG: apart: @running_start ran fast only
// CHECK-DAG: overlapping: @running_start ran original only
KERNEL void running_start(int n, int p, double *c, const double *a) {
  for (int k = 0; k < p; k++) {
    int start = 0;
    for (int j = 0; j < n; j++) {
      for (int i = 0; i <= j; i++)
        c[start + i] += a[k * n + j] * a[k * n + i];
      start += j + 1;
    }
  }
}

// PLAN-LABEL: plan for by_formula
// PLAN: in a table
// CHECK-DAG: apart: @by_formula ran fast only
KERNEL void by_formula(int n, int p, double *c, const double *a) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i <= j; i++)
      for (int k = 0; k < p; k++)
        c[j * (j + 1) / 2 + i] += a[j * p + k] * a[i * p + k];
}

// PLAN-LABEL: plan for shrinking_rows
// PLAN: in a table
// CHECK-DAG: apart: @shrinking_rows ran fast only
KERNEL void shrinking_rows(size_t n, size_t p, double *c, const double *a) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = i; j < n; j++)
      for (size_t k = 0; k < p; k++)
        c[i * (2 * n - i - 1) / 2 + j] += a[i * p + k] * a[j * p + k];
}

// PLAN-LABEL: plan for below_diagonal
// PLAN: in a table
// CHECK-DAG: apart: @below_diagonal ran fast only
KERNEL int below_diagonal(int n, int p, double *out, const double *x) {
  int made = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++)
        sum += (x[i * p + k] - x[j * p + k]) * (x[i * p + k] - x[j * p + k]);
      out[made++] = sum;
    }
  return made;
}

// The last row is empty, and LLVM ends the others by the running index.
// PLAN-LABEL: plan for above_diagonal
// PLAN: in a table
// CHECK-DAG: apart: @above_diagonal ran fast only
KERNEL void above_diagonal(int n, int p, double *out, const double *x) {
  int made = 0;
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++)
        sum += x[i * p + k] * x[j * p + k];
      out[made++] = sum;
    }
}

// PLAN-LABEL: plan for walking
// PLAN: in a table
// CHECK-DAG: apart: @walking ran fast only
KERNEL void walking(int n, int p, double *out, const double *x) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++)
        sum += x[i * p + k] * x[j * p + k];
      *out++ = sum;
    }
}

// PLAN-LABEL: plan for factorise
// PLAN: in a table
// CHECK-DAG: apart: @factorise ran fast only
KERNEL void factorise(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      double sum = a[i * (i + 1) / 2 + j];
      for (int k = 0; k < j; k++)
        sum -= a[i * (i + 1) / 2 + k] * a[j * (j + 1) / 2 + k];
      a[i * (i + 1) / 2 + j] = i == j ? sum + 9 : sum / a[j * (j + 1) / 2 + j];
    }
}

// PLAN-LABEL: plan for applied
// PLAN: in a table
// CHECK-DAG: apart: @applied ran fast only
KERNEL void applied(int n, int p, double *y, const double *a, const double *x) {
  for (int r = 0; r < p; r++)
    for (int i = 0; i < n; i++)
      for (int k = 0; k <= i; k++)
        y[r * n + i] += a[i * (i + 1) / 2 + k] * x[r * n + k];
}

// Each row runs one cell into the next.
// CHECK-DAG: apart: @too_long ran original only
KERNEL void too_long(int n, int p, double *c, const double *a) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i <= j + 1; i++)
      for (int k = 0; k < p; k++)
        c[j * (j + 1) / 2 + i] += a[j * p + k] * a[i * p + k];
}

static int overlaps;

SETUP static void start(int n, int p) {
  double *a = doubles(n * n + n * p);
  running_start(n, p, overlaps ? a + 1 : doubles(n * (n + 1) / 2), a);
}

SETUP static void trial(int n, int m, int p) {
  int cells = n * (n + 1) / 2;
  TRY(start(n, p));
  TRY(by_formula(n, p, doubles(cells), doubles(n * p)));
  TRY(shrinking_rows(n, p, doubles(cells), doubles(n * p)));
  TRY(keepBits(below_diagonal(n, p, doubles(cells - n), doubles(n * p))));
  TRY(above_diagonal(n, p, doubles(cells - n), doubles(n * p)));
  TRY(walking(n, p, doubles(cells), doubles(n * p)));
  TRY(factorise(n, doubles(cells)));
  TRY(applied(n, p, doubles(n * p), doubles(cells), doubles(n * p)));
  TRY(too_long(n, p, doubles(cells + 1), doubles((n + 1) * p)));
}

int main(int argc, char **argv) {
  overlaps = isCase(argc, argv, "overlapping");
  withSizes(trial, 3, 0, 2);
  withSizes(trial, 37, 0, 7);
  withSizes(trial, 210, 0, 33);
}
