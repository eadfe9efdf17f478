// Problems that each lie along one row run side by side, on a transposed copy of a strip.
// RUN: %force -O3 -march=native --cases edges | FileCheck %s
// RUN: %force -O3 -march=native --facet-scratch-limit=65536 --cases tall | FileCheck %s --check-prefix=TALL
// RUN: %facet-cc -O3 -march=x86-64-v4 -Rpass=facet -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=REMARK

#include "Inputs/harness.h"

// Each sum starts with the newest unknown, so no block of them can be taken out.
// REMARK: :[[#@LINE+2]]:3: remark: optimised: {{.*}} worked on a transposed copy of x
KERNEL void back_substitute(int count, int n, double x[count][n], const double u[n][n]) {
  for (int p = 0; p < count; p++)
    for (int i = n - 1; i >= 0; i--) {
      double rest = x[p][i];
      for (int k = i + 1; k < n; k++)
        rest -= u[i][k] * x[p][k];
      x[p][i] = rest / (u[i][i] + n + 2);
    }
}
// CHECK-DAG: edges: @back_substitute ran fast only
// TALL: tall: @back_substitute ran original only

// The copy holds the two parts in rows of their own.
// REMARK: :[[#@LINE+2]]:3: remark: optimised: {{.*}} worked on a transposed copy of x
KERNEL void complex_feedback(int count, int n, float *restrict x, const float *restrict h) {
  for (int p = 0; p < count; p++)
    for (int i = 0; i < n; i++) {
      float re = x[2 * (p * n + i)], im = x[2 * (p * n + i) + 1];
      for (int k = 0; k < i; k++) {
        re += h[2 * k] * x[2 * (p * n + i - 1 - k)] - h[2 * k + 1] * x[2 * (p * n + i - 1 - k) + 1];
        im += h[2 * k] * x[2 * (p * n + i - 1 - k) + 1] + h[2 * k + 1] * x[2 * (p * n + i - 1 - k)];
      }
      x[2 * (p * n + i)] = re / n;
      x[2 * (p * n + i) + 1] = im / n;
    }
}
// CHECK-DAG: edges: @complex_feedback ran fast only

// The first cell of each row is only read, and the last is not touched.
// REMARK: :[[#@LINE+2]]:3: remark: optimised: {{.*}} worked on a transposed copy of y
KERNEL void fading_memory(int planes, int rows, int n, double y[planes][rows][n + 1], const double *restrict w) {
  for (int p = 0; p < planes; p++)
    for (int r = 0; r < rows; r++)
      for (int t = 1; t < n; t++) {
        double sum = 0;
        for (int lag = 1; lag <= t; lag++)
          sum += w[lag] * y[p][r][t - lag];
        y[p][r][t] += sum / n;
      }
}
// CHECK-DAG: edges: @fading_memory ran fast only

// A flag picks a matrix or its transpose. Each of its values gets a version, in which the factor can be packed.
// REMARK: :[[#@LINE+2]]:3: remark: optimised: {{.*}} unrolled and jammed
KERNEL void either_way(int flipped, int m, int n, double c[restrict n][m], const double a[n][n], const double b[n][m]) {
  for (int j = 0; j < n; j++)
    for (int k = 0; k < n; k++) {
      double factor = flipped ? -a[k][j] : a[j][k] + 1;
      for (int i = 0; i < m; i++)
        c[j][i] += factor * b[k][i];
    }
}
// CHECK-DAG: edges: @either_way ran fast only

SETUP static void run(int count, int n, int unused) {
  TRY(back_substitute(count, n, doubles(count * n), doubles(n * n)));
  TRY(complex_feedback(count, n, floats(2 * count * n), floats(2 * n)));
  TRY(fading_memory(2, count, n, doubles(2 * count * (n + 1)), doubles(n)));
  for (int flipped = 0; flipped < 2; flipped++)
    TRY(either_way(flipped, count, n, doubles(count * n), doubles(n * n), doubles(count * n)));
}

SETUP int main(int argc, char **argv) {
  static const int sizes[][2] = {{1, 3}, {7, 4}, {63, 9}, {64, 17}, {65, 33}, {130, 50}};
  if (isCase(argc, argv, "tall"))
    TRY(back_substitute(70, 600, doubles(70 * 600), doubles(600 * 600)));
  else
    for (int at = 0; at < COUNT(sizes); at++)
      withSizes(run, sizes[at][0], sizes[at][1], 0);
}
