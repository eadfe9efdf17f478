// Blocks of one array that lie side by side are told apart, though their ranges of addresses meet.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 --facet-parallel | FileCheck %s

#include "Inputs/harness.h"

#define PRODUCT(name)                                                                      \
  KERNEL void name(int n, long ld, long ldb, double *c, const double *a, const double *b) { \
    for (int i = 0; i < n; i++)                                                            \
      for (int j = 0; j < n; j++)                                                          \
        for (int k = 0; k < n; k++)                                                        \
          c[i * ld + j] -= a[i * ld + k] * b[k * ldb + j] / 64;                            \
  }

// CHECK-DAG: @trailing ran fast only
PRODUCT(trailing)
// CHECK-DAG: @upside_down ran fast only
PRODUCT(upside_down)
// CHECK-DAG: @every_other_row ran fast only
PRODUCT(every_other_row)
// CHECK-DAG: @shares_first_column ran original only
PRODUCT(shares_first_column)
// CHECK-DAG: @shares_last_column ran original only
PRODUCT(shares_last_column)
// CHECK-DAG: @wraps_round ran original only
PRODUCT(wraps_round)
// CHECK-DAG: @drifts_in ran original only
PRODUCT(drifts_in)

#define UPDATE(name)                                                            \
  KERNEL void name(int n, int ld, double *a, const double *x, const double *y) { \
    for (int j = 0; j < n; j++)                                                 \
      for (int i = 0; i < n; i++)                                               \
        a[i * ld + j] += x[i * ld] * y[j];                                      \
  }

// CHECK-DAG: @column_beside ran fast only
UPDATE(column_beside)
// CHECK-DAG: @column_within ran original only
UPDATE(column_within)

#define CHANNEL(name)                                                                   \
  KERNEL void name(int n, int step, int pitch, float *to, const float *from) {          \
    for (int x = 1; x < 62; x++)                                                        \
      for (int y = 0; y < n; y++)                                                       \
        to[y * pitch + x * step] = from[y * pitch + x * step] + from[y * pitch] * 0.5f; \
  }

// CHECK-DAG: @other_channel ran fast only
CHANNEL(other_channel)
// CHECK-DAG: @same_channel ran original only
CHANNEL(same_channel)

// Its rows are not whole cells apart.
// CHECK-DAG: @half_a_cell ran original only
KERNEL void half_a_cell(int n, int ld, uint32_t *to, const uint8_t *from) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      to[i * ld + j] += from[4 * i * ld + j];
}

// Its two arrays lie end to end.
// CHECK-DAG: @end_to_end ran fast only
KERNEL void end_to_end(float *c, const float *b) {
  for (unsigned i = 0; i < 20; i++)
    for (unsigned j = 0; j < 20; j++)
      for (unsigned k = 1; k < 20; k++)
        c[i * 400 + j * 20 + k] -= b[i * 400 + j * 20 + k] * c[i * 400 + j * 20 + k - 1] / 64;
}

// CHECK-DAG: @unrolled_by_hand ran fast only
KERNEL void unrolled_by_hand(int rows, int n, float *out, const float *in) {
  for (int i = 0; i < rows; i += 8)
    for (int j = 0; j < n; j++)
      for (int u = 0; u < 8; u++)
        out[(i + u) * n + j] += in[j * rows + i + u];
}

SETUP static void trial(int n, int unused, int alsoUnused) {
  int ld = 2 * n, size = ld * ld;
  double *m;
  uint8_t *p;
  TRY(p = floats(48 * n), unrolled_by_hand(24, n, (float *)p, (float *)p + 24 * n));
  TRY(m = doubles(size), trailing(n, ld, ld, m + n * ld + n, m + n * ld, m + n));
  TRY(m = doubles(size), upside_down(n, -ld, -ld, m + size - n, m + size - ld, m + n * ld - n));
  TRY(m = doubles(size), every_other_row(n, ld, 2 * ld, m + n, m, m));
  TRY(m = doubles(size), shares_first_column(n, ld, n, m + n, m + 1, doubles(n * n)));
  TRY(m = doubles(size), shares_last_column(n, ld, n, m, m + n - 1, doubles(n * n)));
  TRY(m = doubles(size), wraps_round(n, ld, n, m, m + n + 1, doubles(n * n)));
  TRY(m = doubles(size), drifts_in(n, ld, ld + 1, m + n, m, m));
  TRY(m = doubles(size), column_beside(n, ld, m + ld + 1, m + ld, m + 1));
  TRY(m = doubles(size), column_within(n, ld, m + ld + 1, m + ld + n, m + 1));
  TRY(p = floats(n * 192), other_channel(n, 3, 192, (float *)p + 1, (float *)p));
  TRY(p = floats(n * 192), same_channel(n, 3, 192, (float *)p + 3, (float *)p));
  TRY(p = words(size), half_a_cell(n, ld, (void *)p, p + 4 * n - 1));
}

int main(void) {
  float *both;
  TRY(both = floats(16000), end_to_end(both + 8000, both));
  withSizes(trial, 2, 0, 0);
  withSizes(trial, 9, 0, 0);
  withSizes(trial, 25, 0, 0);
  withSizes(trial, 70, 0, 0);
}
