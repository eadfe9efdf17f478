// Views with a stride for each dimension, tables of tables, and variables that live in memory.
// RUN: %force -O3 -march=native --cases dense,strided | FileCheck %s
// RUN: %facet-cc -O3 -march=x86-64-v3 -Rpass=facet -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=REMARK

#include "Inputs/harness.h"

typedef struct {
  char *data;
  long strides[2];
} View;
#define AT(v, i, j) (*(double *)((v).data + (i) * (v).strides[0] + (j) * (v).strides[1]))

// Only the version for dense rows can load whole vectors along them.
// REMARK: :[[#@LINE+2]]:3: remark: optimised: {{.*}}vectorised
KERNEL void smooth_rows(long m, long n, const View *in, const View *out) {
  for (long i = 0; i < m; i++)
    for (long j = 1; j < n; j++)
      AT(*out, i, j) = AT(*in, i, j) / (3 + AT(*out, i, j - 1));
}
// CHECK-DAG: dense: @smooth_rows ran fast only
// CHECK-DAG: strided: @smooth_rows ran fast only

// LLVM vectorises the inner loop behind a test for overlap, which always fails.
typedef struct {
  double *cells;
  int row, plane;
} Field;
// REMARK: :[[#@LINE+2]]:3: remark: optimised: {{.*}}vectorised
KERNEL void eliminate(int planes, int m, int n, const Field *x, const Field *d) {
  for (int k = 0; k < planes; k++)
    for (int j = 0; j < m; j++)
      for (int i = 1; i < n; i++)
        x->cells[i + j * x->row + k * x->plane] =
            1 / (4 + d->cells[i + j * d->row + k * d->plane] - x->cells[i - 1 + j * x->row + k * x->plane]);
}
// CHECK-DAG: dense: @eliminate ran fast only

// LLVM carries the row of the plane before, which lies in another table.
KERNEL void integrate(int planes, int m, int n, double ***sum, double ***part) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 1; k < planes; k++)
        sum[k][j][i] = sum[k - 1][j][i] + part[k][j][i] * part[k - 1][j][i];
}
// CHECK-DAG: dense: @integrate ran fast only

double total;

// REMARK: :[[#@LINE+2]]:3: remark: optimised: {{.*}}unrolled and jammed
KERNEL void through_global(int m, int n, double c[m][n], const double a[m][n], const double b[n][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      total = 0;
      for (int k = 0; k < n; k++)
        total += a[i][k] * b[k][j];
      c[i][j] = total;
    }
}
// CHECK-DAG: dense: @through_global ran fast only

// Each row starts from what the last has left.
KERNEL void carried_global(int m, int n, double c[m][n], const double a[m][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      c[i][j] = total;
      total = a[i][j] + total / 2;
    }
}

SETUP static double ***tables(int planes, int m, int n) {
  double ***all = malloc(planes * sizeof *all), *cells = doubles(planes * m * n);
  for (int k = 0; k < planes; k++) {
    all[k] = malloc(m * sizeof **all);
    for (int j = 0; j < m; j++)
      all[k][j] = cells + (j * planes + k) * n;
  }
  return all;
}

SETUP static void run(int m, int n, int step) {
  TRY(smooth_rows(m, n, &(View){(char *)doubles(m * n), {8 * n, 8}},
                  &(View){(char *)doubles(m * n * step), {8 * n * step, 8 * step}}));
  TRY(eliminate(3, m, n, &(Field){doubles(3 * m * n), n, m * n}, &(Field){doubles(3 * m * n), n, m * n}));
  TRY(integrate(4, m, n, tables(4, m, n), tables(4, m, n)));
  TRY(through_global(m, n, doubles(m * n), doubles(m * n), doubles(n * n)));
  printf("%a\n", total);
  TRY(carried_global(m, n, doubles(m * n), doubles(m * n)));
  printf("%a\n", total);
}

SETUP int main(int argc, char **argv) {
  static const int sizes[][2] = {{1, 2}, {7, 4}, {17, 9}, {33, 70}};
  for (int at = 0; at < COUNT(sizes); at++)
    withSizes(run, sizes[at][0], sizes[at][1], isCase(argc, argv, "strided") ? 2 : 1);
}
