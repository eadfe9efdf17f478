// Subscripts and inner loops that depend on data.
// RUN: %force -O3 -march=native --cases apart,overlapping | FileCheck %s
// RUN: %force -O2 --facet-parallel --cases apart,overlapping | FileCheck %s
// RUN: %facet-cc -O2 -c %s -o %t.o --facet-process-unprofitable --facet-allow-nonaffine=false \
// RUN:   -Rpass=facet -Rpass-missed=facet 2>&1 | FileCheck %s --check-prefix=OFF --implicit-check-not='remark: optimised'

// OFF: a subscript of {{.*}} depends on data, and --facet-allow-nonaffine is off
// OFF: a branch depends on data, and --facet-allow-nonaffine is off

#include "Inputs/harness.h"

// The guard scans the indices, to know which rows must lie apart from the result.
// CHECK-DAG: apart: @gathered ran fast only
// CHECK-DAG: overlapping: @gathered ran original only
KERNEL void gathered(int n, int m, double *y, const double *table, const int *ids) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      y[i * m + j] += table[ids[i] * m + j];
}

// Rows that repeat are updated in order.
// CHECK-DAG: apart: @scattered ran fast only
// CHECK-DAG: overlapping: @scattered ran original only
KERNEL void scattered(int n, int m, double *table, const double *x, const int *ids) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      table[ids[i] * m + j] = table[ids[i] * m + j] * 0.5 + x[i * m + j];
}

// CHECK-DAG: apart: @histograms ran fast only
KERNEL void histograms(int n, int m, uint32_t counts[][256], const uint8_t *pixels) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      counts[j][pixels[i * m + j]]++;
}

// CHECK-DAG: apart: @sparse_product ran fast only
KERNEL void sparse_product(int n, double *restrict y, const int *first, const int *at, const double *v,
                           const double *x) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = first[i]; k < first[i + 1]; k++)
      sum += v[k] * x[at[k]];
    y[i] = sum;
  }
}

// CHECK-DAG: apart: @sparse_update ran fast only
KERNEL void sparse_update(int n, double *restrict y, const int *first, const int *at, const double *v,
                          double *restrict last) {
  for (int i = 0; i < n; i++) {
    y[i] *= 2;
    for (int k = first[i]; k < first[i + 1]; k++)
      y[at[k]] += v[k];
    last[i] = y[i];
  }
}

// CHECK-DAG: apart: @escape_times ran fast only
KERNEL void escape_times(int n, int m, uint32_t *times, double *last, const double *c) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      double z = 0;
      int steps = 0;
      for (; steps < 50 + n && z * z < 4; steps++)
        z = z * z + c[i * m + j];
      times[i * m + j] = steps;
      last[i * m + j] = z;
    }
}

// CHECK-DAG: apart: @masked_rows ran fast only
KERNEL void masked_rows(int n, int m, double *a, const double *x) {
  for (int i = 1; i < n; i++)
    if (x[i] > 0)
      for (int j = 0; j < m; j++)
        a[i * m + j] += a[(i - 1) * m + j];
}

// CHECK-DAG: apart: @newton ran fast only
KERNEL void newton(int n, int m, double *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      double x = a[i * m + j];
      while (x < 0.9)
        x = sqrt(x);
      a[i * m + j] = x;
    }
}

SETUP static int *below(int count, int end) {
  int *ids = words(count);
  for (int i = 0; i < count; i++)
    ids[i] = (unsigned)ids[i] % end;
  return ids;
}

/// The start of each row, and the end of the last. Some rows are empty.
SETUP static int *starts(int rows, int longest) {
  int *first = below(rows + 1, longest + 1);
  first[0] = 0;
  for (int i = 0; i < rows; i++)
    first[i + 1] += first[i];
  return first;
}

static int overlaps;

/// The last index names the row just before the other array, or its first.
SETUP static void beside(int n, int m, int isScatter) {
  double *table = doubles(2 * n * m), *other = table + n * m;
  int *ids = below(n, n);
  ids[n - 1] = n - 1 + overlaps;
  if (isScatter)
    scattered(n, m, table, other, ids);
  else
    gathered(n, m, other, table, ids);
}

SETUP static void trial(int n, int m, int p) {
  TRY(beside(n, m, 0));
  TRY(beside(n, m, 1));
  TRY(histograms(n, m, words(m * 256), bytes(n * m)));
  TRY(sparse_product(n, doubles(n), starts(n, p), below(n * p, m), doubles(n * p), doubles(m)));
  TRY(sparse_update(n, doubles(n), starts(n, p), below(n * p, n), doubles(n * p), doubles(n)));
  TRY(escape_times(n, m, words(n * m), doubles(n * m), doubles(n * m)));
  TRY(masked_rows(n, m, doubles(n * m), doubles(n)));
  TRY(newton(n, m, doubles(n * m)));
}

int main(int argc, char **argv) {
  overlaps = isCase(argc, argv, "overlapping");
  withSizes(trial, 2, 2, 1);
  withSizes(trial, 16, 16, 3);
  withSizes(trial, 37, 65, 7);
}
