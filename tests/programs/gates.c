// Loops that run only if a condition on the data holds.
// RUN: %force -O3 -march=native -g --cases present,absent | FileCheck %s
// RUN: %force -O2 --facet-parallel --facet-max-x86-level=1 --cases present,absent | FileCheck %s
// RUN: %trace -O3 -march=native --cases dense,sparse | FileCheck %s --check-prefix=SHARE

#define _GNU_SOURCE
#include "Inputs/harness.h"
#include <fenv.h>

// The rows of b that only zeros multiply may be missing, or hold what would raise a flag. Rows of c that get
// nothing may be read-only. With few weights left, the original is the faster.
// CHECK-DAG: present: @scaled_rows ran fast only
// CHECK-DAG: absent: @scaled_rows ran original only
// SHARE-DAG: dense: @scaled_rows ran fast only
// SHARE-DAG: sparse: @scaled_rows ran original only
KERNEL void scaled_rows(int n, int m, int p, double *restrict c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < p; k++) {
      if (a[i * p + k] == 0)
        continue;
      for (int j = 0; j < m; j++)
        c[i * m + j] += 4 * a[i * p + k] * b[k * m + j];
    }
}

// CHECK-DAG: present: @either_weight ran fast only
KERNEL void either_weight(int n, int p, double *restrict c, const double *a, const double *b) {
  for (int j = 0; j < n; j++)
    for (int l = 0; l < p; l++)
      if (a[l * n + j] != 0 || b[l * n + j] != 0)
        for (int i = j; i < n; i++)
          c[j * n + i] += a[l * n + i] * b[l * n + j] + b[l * n + i] * a[l * n + j];
}

// The condition is on what earlier steps have made, and guards a division.
// CHECK-DAG: present: @substitute ran fast only
KERNEL void substitute(int n, int m, double *restrict x, const double *t, int divides) {
  for (int j = 0; j < m; j++)
    for (int k = 0; k < n; k++)
      if (x[j * n + k] != 0) {
        if (divides)
          x[j * n + k] /= 2 + t[k * n + k];
        for (int i = k + 1; i < n; i++)
          x[j * n + i] -= x[j * n + k] * t[k * n + i];
      }
}

// A sum that passes through the loops, two conditions, and another side.
// CHECK-DAG: present: @pairs ran fast only
KERNEL void pairs(int n, int p, double *restrict r, const uint32_t *on, const double *v) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 1;
      if (on[i] && on[j])
        for (int k = 0; k < p; k++)
          sum += v[i * p + k] * v[j * p + k];
      else
        sum = -sum;
      r[i * n + j] = sum;
    }
}

// CHECK-DAG: present: @quotients ran fast only
KERNEL void quotients(int n, int m, uint32_t *restrict y, const uint32_t *d, const uint32_t *x) {
  for (int j = 0; j < m; j++)
    if (d[j])
      for (int i = 0; i < n; i++)
        y[i * m + j] += x[i] / d[j] + 1000 / d[j];
}

// The padding tests keep the reads within the image, which the result follows directly.
// CHECK-DAG: present: @padded ran fast only
KERNEL void padded(int h, int w, int depth, int step, int gap, double *out, const double *in, const double *f) {
  int rows = h / step, columns = w / step;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) {
      double sum = 0;
      for (int u = 0; u < gap + 1; u++)
        for (int v = 0; v < gap + 1; v++) {
          int y = i * step + (u - 1) * gap, x = j * step + (v - 1) * gap;
          if (y >= 0 && y < h && x >= 0 && x < w)
            for (int c = 0; c < depth; c++)
              sum += in[(y * w + x) * depth + c] * f[(u * (gap + 1) + v) * depth + c];
        }
      out[i * columns + j] = sum;
    }
}

SETUP static double *thinned(size_t count, double least) {
  double *cells = doubles(count);
  for (size_t i = 0; i < count; i++)
    cells[i] = fabs(cells[i]) < least ? 0 : cells[i];
  return cells;
}

/// The last row of b and the first of c are never used.
SETUP static void unused(int n, int m, int p, int isAbsent) {
  double *a = thinned(n * p, 0.2), *b = doubles((p - isAbsent) * m), *c = doubles(n * m);
  for (int i = 0; i < n * p; i++)
    a[i] = i < p || i % p == p - 1 ? 0 : a[i];
  for (int j = 0; j < m; j++) {
    c[j] = -0.0;
    if (!isAbsent)
      b[(p - 1) * m + j] = j % 2 ? INFINITY : 1e308;
  }
  feclearexcept(FE_ALL_EXCEPT);
  scaled_rows(n, m, p, c, a, b);
  keepBits(fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT));
}

SETUP static void beforeResult(int h, int w, int depth) {
  double *in = doubles(h * w * depth + h / 2 * (w / 2));
  padded(h, w, depth, 2, 2, in + h * w * depth, in, doubles(9 * depth));
}

SETUP static void trial(int n, int m, int p) {
  TRY(unused(n, m, p, 0));
  TRY(scaled_rows(n, m, p, readOnly(doubles(n * m)), thinned(n * p, 1), doubles(p * m)));
  TRY(either_weight(n, p, doubles(n * n), thinned(n * p, 0.5), thinned(n * p, 0.5)));
  TRY(substitute(n, m, thinned(n * m, 0.7), thinned(n * n, 0.7), p % 2));
  TRY(pairs(n, p, doubles(n * n), words(n), doubles(n * p)));
  TRY(quotients(n, m, words(n * m), words(m), words(n)));
  TRY(beforeResult(n, m, p));
}

int main(int argc, char **argv) {
  enum { Large = 260 };
  if (isCase(argc, argv, "absent")) {
    TRY_AT(AtEnd, "absent", unused(9, 40, 7, 1));
  } else if (isCase(argc, argv, "present")) {
    withSizes(trial, 2, 2, 2);
    withSizes(trial, 16, 24, 9);
    withSizes(trial, 37, 65, 14);
  } else {
    double least = isCase(argc, argv, "dense") ? 0 : 0.9;
    TRY(scaled_rows(Large, Large, Large, doubles(Large * Large), thinned(Large * Large, least), doubles(Large * Large)));
  }
}
