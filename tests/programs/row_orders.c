// The check of rows finds every overlap, in whatever order the rows lie in memory.
// RUN: %force -O2 --cases apart,touching | FileCheck %s

#include "Inputs/harness.h"

// CHECK-DAG: apart: @columns ran fast only
// CHECK-DAG: touching: @columns ran original only
KERNEL void columns(int n, int m, double **a, double **b) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      a[i][j] += b[i][j];
}

enum { Rows = 41, Columns = 5, All = 2 * Rows };
enum { Rising, Falling, ByTurns, Folded, Scattered, Orders };

SETUP static int placeOf(int order, int row) {
  switch (order) {
  case Rising: return row;
  case Falling: return All - 1 - row;
  case ByTurns: return row % Rows * 2 + row / Rows;
  case Folded: return row < Rows ? 2 * row : 2 * (All - row) - 1;
  default: return row * 35 % All;
  }
}

/// A written row that is moved by one cell meets one of its neighbours.
SETUP static void try(int order, int moved) {
  double *cells = doubles(All * Columns), *table[All];
  for (int row = 0; row < All; row++)
    table[row] = cells + placeOf(order, row) * Columns;
  if (moved >= 0)
    table[moved] += placeOf(order, moved) == 0 || (moved % 2 && placeOf(order, moved) < All - 1) ? 1 : -1;
  volatile int n = Rows, m = Columns;
  columns(n, m, table, table + Rows);
}

int main(int argc, char **argv) {
  for (int order = 0; order < Orders; order++)
    for (int row = 0; row < Rows; row++)
      TRY(try(order, isCase(argc, argv, "touching") ? row : -1));
}
