// Sweeps in place that measure their change, and periodic grids with several fields.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 --facet-parallel --facet-max-x86-level=1 | FileCheck %s
// RUN: %facet-cc -O3 -march=znver3 -c %s -o %t.o --facet-print-plan 2>&1 | FileCheck %s --check-prefix=PLAN
// REQUIRES: sse2

#include "Inputs/harness.h"

// PLAN-LABEL: nest largest_change
// PLAN: wavefront
// CHECK-DAG: @largest_change ran fast only
KERNEL double largest_change(int h, int w, double u[h][w], const double f[h][w]) {
  double most = 0;
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++) {
      double v = 0.25 * (u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1] - f[y][x]);
      if (fabs(v - u[y][x]) > most)
        most = fabs(v - u[y][x]);
      u[y][x] = v;
    }
  return most;
}

// The measure comes after the store, and reads the neighbours again.
// PLAN-LABEL: nest store_first
// PLAN: wavefront
// CHECK-DAG: @store_first ran fast only
KERNEL double store_first(int h, int w, double u[h][w]) {
  double most = 0;
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++) {
      double old = u[y][x], v = 0.25 * (u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1]);
      u[y][x] = v;
      if (fabs(v - old) > most)
        most = fabs(v - old);
    }
  return most;
}

// LLVM hands the old cell on from the iteration before.
// PLAN-LABEL: nest history
// PLAN: wavefront
// CHECK-DAG: @history ran fast only
KERNEL void history(int steps, int h, int w, double u[h][w], double *changes) {
  for (int step = 0; step < steps; step++) {
    double most = 0;
    for (int y = 1; y < h - 1; y++)
      for (int x = 1; x < w - 1; x++) {
        double old = u[y][x];
        u[y][x] = -0.5 * old + 0.375 * (u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1]);
        most = fabs(u[y][x] - old) > most ? fabs(u[y][x] - old) : most;
      }
    changes[step] = most;
  }
}

// PLAN-LABEL: nest planes
// PLAN: vectorise j
// CHECK-DAG: @planes ran fast only
KERNEL void planes(int h, int w, const double from[2][h][w], double to[2][h][w]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      double a = from[0][(y + 1) % h][(x + w - 1) % w], b = from[1][(y + h - 1) % h][(x + 1) % w];
      to[0][y][x] = a + b;
      to[1][y][x] = a * b;
    }
}

// The border reads cells of the work space that the interior has written.
// CHECK-DAG: @across_border ran fast only
KERNEL void across_border(int n, double (*restrict out)[64], const double (*restrict a)[64]) {
  double t[64];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 64; j++) {
      t[j] = a[i][MIN(j + 1, 63)] + a[i][MAX(j - 1, 0)];
      if (j >= 8) {
        out[i][j] = t[j - 8] * a[i][MIN(j + 1, 63)];
        t[j - 8] = a[i][MIN(j + 1, 63)];
      }
    }
}

// The loop starts at a maximum, and its bound has parameters that the start has not.
// CHECK-DAG: @late_start ran fast only
KERNEL void late_start(int n, int m, int width, double *restrict sums, const double *a) {
  for (int i = 0; i < n; i++)
    for (int j = MAX(0, i - width); j < m; j++)
      sums[i] += a[j];
}

// The two parts of a complex sum are no sweep, and need no array for their terms.
// PLAN-LABEL: nest substitute
// PLAN-NOT: statement S5(
// PLAN: parameters
// CHECK-DAG: @substitute ran fast only
KERNEL void substitute(int n, double b[n][2 * n], const double a[restrict n][2 * n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      double re = b[j][2 * i], im = b[j][2 * i + 1];
      for (int k = 0; k < i; k++) {
        re -= a[i][2 * k] * b[j][2 * k] - a[i][2 * k + 1] * b[j][2 * k + 1];
        im -= a[i][2 * k] * b[j][2 * k + 1] + a[i][2 * k + 1] * b[j][2 * k];
      }
      b[j][2 * i] = re * a[i][2 * i] - im * a[i][2 * i + 1];
      b[j][2 * i + 1] = re * a[i][2 * i + 1] + im * a[i][2 * i];
    }
}

SETUP static void trial(int h, int w, int steps) {
  TRY(keepReal(largest_change(h, w, doubles(h * w), doubles(h * w))));
  TRY(keepReal(store_first(h, w, doubles(h * w))));
  TRY(history(steps, h, w, doubles(h * w), doubles(steps)));
  TRY(planes(h, w, doubles(2 * h * w), doubles(2 * h * w)));
  TRY(across_border(h, doubles(h * 64), doubles(h * 64)));
  TRY(substitute(h, doubles(2 * h * h), doubles(2 * h * h)));
  TRY(late_start(h, h + w, steps, doubles(h), doubles(h + w)));
}

int main(void) {
  withSizes(trial, 3, 3, 1);
  withSizes(trial, 18, 41, 2);
  withSizes(trial, 101, 150, 3);
}
