// Several arrays that live within one iteration.
// RUN: %force -O3 -march=native -g | FileCheck %s
// RUN: %force -O2 --facet-parallel --facet-max-x86-level=1 | FileCheck %s

#include "Inputs/harness.h"

#include <fenv.h>

// CHECK-DAG: @two_rows ran fast only
KERNEL void two_rows(int n, int m, double *y, const double *x) {
  for (int i = 0; i < n; i++) {
    double twice[m], next[m];
    for (int j = 0; j < m; j++)
      twice[j] = x[j * n + i] * 2;
    for (int j = 0; j < m; j++)
      next[j] = x[j * n + i] + 1;
    for (int j = 0; j < m; j++)
      y[j * n + i] = twice[j] * twice[m - 1 - j] - next[j] * next[m - 1 - j];
  }
}

// Its source has changed by the time that the copy is read.
// CHECK-DAG: @saved ran fast only
KERNEL void saved(int n, int m, double *y) {
  for (int i = 0; i < n; i++) {
    double old[m];
    for (int j = 0; j < m; j++)
      old[j] = y[j * n + i];
    for (int j = 0; j < m; j++)
      y[j * n + i] += old[m - 1 - j];
  }
}

// The borders of the filter fill the same row as its interior.
// CHECK-DAG: @filtered_row ran fast only
KERNEL void filtered_row(int n, int m, int p, double *y, const double *x, const double *w) {
  for (int i = 0; i < n; i++) {
    double row[64];
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++)
        sum += w[k] * x[i * m + MIN(MAX(j + k - p / 2, 0), m - 1)];
      row[j] = sum;
    }
    for (int j = 1; j < m; j++)
      y[i * m + j] = row[j] - row[j - 1];
  }
}

// CHECK-DAG: @outlives_its_array ran fast only
KERNEL void outlives_its_array(int n, int m, double *restrict y, double *restrict z, const double *x) {
  for (int r = 0; r < n; r++) {
    double first = 0;
    for (int i = 0; i < m; i++) {
      double row[64];
      for (int j = 0; j < m; j++)
        row[j] = x[i] * x[j] + r;
      for (int j = 0; j < m; j++)
        y[r * m + j] += row[j] * row[m - 1 - j];
      first = row[0];
    }
    for (int j = 0; j < m; j++)
      z[r * m + j] = first * x[j];
  }
}

// CHECK-DAG: @some_replaced ran fast only
KERNEL void some_replaced(int n, int m, int p, double *y, const double *x, const double *w) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double taps[64];
      for (int k = 0; k < p; k++)
        taps[k] = w[k];
      for (int k = 0; k < p; k++)
        if (w[i * p + k] > 0)
          taps[k] = w[i * p + k];
      for (int k = 0; k < p; k++)
        y[i * m + j] += taps[k] * x[i * (m + p) + j + k];
    }
}

// CHECK-DAG: @replaced_at_edges ran fast only
KERNEL void replaced_at_edges(int n, int m, int p, double *y, const double *x, const double *w) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double taps[64], sum = 0;
      for (int k = 0; k < p; k++)
        taps[k] = w[k];
      for (int k = 0; k < p; k++)
        if (x[j * p + k] > 0)
          taps[k] = w[i * p + k];
      for (int k = 0; k < p; k++)
        sum += taps[k];
      for (int k = 0; k < p; k++)
        y[i * m + j] += sum * taps[k] * x[i * m + MIN(j + k, m - 1)];
    }
}

// The quotient that nothing reads is the one that divides by zero.
// CHECK-DAG: @first_unread ran fast only
KERNEL void first_unread(int n, int m, double *y, const double *x) {
  for (int i = 0; i < n; i++) {
    double row[64];
    for (int j = 0; j < m; j++)
      row[j] = x[i * m + j] / j;
    for (int j = 1; j < m; j++)
      y[i * m + j] += row[j];
  }
}

// The array carries its sums from the interior into a border.
// CHECK-DAG: @sums_past_edges ran fast only
KERNEL void sums_past_edges(int n, int m, int p, int first, double *restrict y, double *restrict z, const double *x) {
  for (int t = 0; t < p; t++) {
    double sums[m];
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < m; j++)
        y[(t * n + i) * m + j] = sums[j] = (i < first ? 0 : sums[j]) + x[i * m + j];
      z[t * n + i] = x[i > 0 ? i - 1 : 0] + x[i + 1 < n ? i + 1 : n - 1];
    }
  }
}

SETUP static void divide(int n, int m) {
  feclearexcept(FE_ALL_EXCEPT);
  first_unread(n, m, doubles(n * m), doubles(n * m));
  keepBits(fetestexcept(FE_DIVBYZERO));
}

SETUP static void trial(int n, int m, int p) {
  TRY(two_rows(n, m, doubles(n * m), doubles(n * m)));
  TRY(saved(n, m, doubles(n * m)));
  TRY(filtered_row(n, m, p, doubles(n * m), doubles(n * m), doubles(p)));
  TRY(outlives_its_array(n, m, doubles(n * m), doubles(n * m), doubles(m)));
  TRY(some_replaced(n, m, p, doubles(n * m), doubles(n * (m + p)), doubles(n * p)));
  TRY(replaced_at_edges(n, m, p, doubles(n * m), doubles((n + p) * m), doubles(n * p)));
  TRY(sums_past_edges(n, m, p, 1, doubles(p * n * m), doubles(p * n), doubles(n * m)));
  TRY(divide(n, m));
}

int main(void) {
  withSizes(trial, 2, 3, 2);
  withSizes(trial, 37, 21, 9);
}
