// Tables of tables that are read only where a mask is set. The guard asks whether each is there.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 --facet-parallel | FileCheck %s

#include "Inputs/harness.h"

#define MASKED(name)                                                              \
  KERNEL void name(int n, double ***c, double ***a, const uint8_t *wet) {         \
    for (int i = 1; i < n - 1; i++)                                               \
      for (int j = 1; j < n - 1; j++)                                             \
        for (int k = 1; k < n - 1; k++)                                           \
          if (wet[(i * n + j) * n + k] > 100)                                     \
            c[i][j][k] = a[i - 1][j][k] + a[i][j + 1][k] + a[i][j][k + 1];        \
  }

// CHECK-DAG: @whole ran fast only
MASKED(whole)
// CHECK-DAG: @plane_missing ran original only
MASKED(plane_missing)
// CHECK-DAG: @row_missing ran fast only
MASKED(row_missing)
// CHECK-DAG: @in_place ran original only
MASKED(in_place)

// Its planes have a row of ghost cells before the first, so a null one's rows lie on both sides of address 0.
// CHECK-DAG: @ghost_rows ran original only
KERNEL void ghost_rows(int n, double *c, double ***a, const uint8_t *wet) {
  for (int i = 0; i < n; i++)
    for (int j = -1; j < n - 1; j++)
      for (int k = 0; k < n; k++)
        if (wet[(i * n + j + 1) * n + k] > 100)
          c[(i * n + j + 1) * n + k] += a[i][j][k];
}

SETUP static double ***grid(int n) {
  double ***planes = malloc(n * sizeof *planes), *cells = doubles(n * n * n);
  for (int i = 0; i < n; i++) {
    planes[i] = malloc(n * sizeof **planes);
    for (int j = 0; j < n; j++)
      planes[i][j] = cells + (i * n + j) * n;
  }
  return planes;
}

/// No cell of plane 1 is wet.
SETUP static uint8_t *dry(int n) {
  uint8_t *wet = bytes(n * n * n);
  memset(wet + n * n, 0, n * n);
  return wet;
}

SETUP static double ***withGhosts(int n) {
  double ***planes = grid(n);
  for (int i = 0; i < n; i++)
    planes[i] = i == 1 ? NULL : planes[i] + 1;
  return planes;
}

SETUP static void trial(int n, int unused, int alsoUnused) {
  double ***c;
  TRY(whole(n, grid(n), grid(n), bytes(n * n * n)));
  TRY(c = grid(n), c[1] = NULL, plane_missing(n, c, grid(n), dry(n)));
  TRY(c = grid(n), c[1][1] = NULL, row_missing(n, c, grid(n), dry(n)));
  TRY(ghost_rows(n, doubles(n * n * n), withGhosts(n), dry(n)));
  TRY(c = grid(n), in_place(n, c, c, bytes(n * n * n)));
}

int main(void) {
  withSizes(trial, 4, 0, 0);
  withSizes(trial, 11, 0, 0);
  withSizes(trial, 36, 0, 0);
}
