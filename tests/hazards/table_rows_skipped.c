// RUN: %hazard | %verdicts
// CHECK: @all_but_negative forced: fast only; threads: fast only.
// CHECK: @every_other forced: fast only; threads: fast only.
// CHECK: @tested_inside forced: fast only; threads: fast only.
// CHECK: @until_negative forced: fast only; threads: fast only.
// CHECK: @until_null forced: fast only; threads: fast only.

/* Hazard: tables of rows of which the source reads only a part. Each ends at an inaccessible page, and the entries and
 * indices that the source passes over are null or wild. */
#include "Inputs/hazard.h"
enum { ROWS = 50, D = 60 };

static double Cells[ROWS][D], W[D][D], Y[2 * ROWS][D];
#define ROW_OF_PRODUCT(row)                                                                                            \
  for (int o = 0; o < d; o++)                                                                                          \
    for (int k = 0; k < d; k++) Y[t][o] += (row)[k] * W[k][o]
KERNEL void until_null(int cap, int d, double **rows) {
  for (int t = 0; t < cap && rows[t]; t++) ROW_OF_PRODUCT(rows[t]);
}
KERNEL void until_negative(int cap, int d, double **rows, const int *ids) {
  for (int t = 0; t < cap; t++) {
    if (ids[t] < 0) return;
    ROW_OF_PRODUCT(rows[ids[t]]);
  }
}
KERNEL void all_but_negative(int n, int d, double **rows, const int *ids) {
  for (int t = 0; t < n; t++) {
    if (ids[t] < 0) continue;
    ROW_OF_PRODUCT(rows[ids[t]]);
  }
}
KERNEL void tested_inside(int n, int d, double **rows, const int *ids, int count) {
  for (int t = 0; t < n; t++)
    for (int o = 0; o < d; o++)
      for (int k = 0; k < d; k++) Y[t][o] += ((unsigned)ids[t] < count ? rows[ids[t]][k] : 1) * W[k][o];
}
KERNEL void every_other(int n, int d, double ***planes) {
  for (int t = 0; t < n; t++) ROW_OF_PRODUCT(planes[2 * t][t]);
}
HARNESS int main(void) {
  volatile int d = D, n = ROWS, cap = 1 << 30;
  double **rows = fenced((ROWS + 1) * sizeof *rows), ***planes = fenced((2 * ROWS - 1) * sizeof *planes);
  int *ids = fenced(ROWS * sizeof *ids);
  for (int t = 0; t < ROWS; t++) {
    rows[t] = Cells[t * 7 % ROWS], planes[2 * t] = rows, ids[t] = t * 3 % ROWS;
    for (int k = 0; k < D; k++) Cells[t][k] = (t + k) % 13, W[k][t] = t * k % 5;
  }
  until_null(cap, d, rows), until_null(n, d, rows), report("null", Y, sizeof Y);
  ids[ROWS - 1] = -(1 << 28);
  until_negative(cap, d, rows, ids), until_negative(n - 1, d, rows, ids), report("negative", Y, sizeof Y);
  ids[9] = -(1 << 27);
  all_but_negative(n, d, rows, ids), report("skipped", Y, sizeof Y);
  tested_inside(n, d, rows, ids, n), report("inside", Y, sizeof Y);
  every_other(n, d, planes), report("planes", Y, sizeof Y);
}
