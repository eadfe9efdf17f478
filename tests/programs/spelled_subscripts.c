// Subscripts and counters that LLVM has rewritten, and rows that a quotient picks.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 | FileCheck %s

#include "Inputs/harness.h"

#define STENCIL(name, Index, AT)                                                              \
  KERNEL void name(float *b, const float *a) {                                                \
    for (Index k = 1; k < 31; k++)                                                            \
      for (Index j = 1; j < 31; j++)                                                          \
        for (Index i = 1; i < 31; i++)                                                        \
          b[AT(i, j, k)] = a[AT(i - 1, j, k)] + a[AT(i, j - 1, k)] + a[AT(i + 1, j, k - 1)];  \
  }
#define NESTED(i, j, k) ((k) + 32 * ((j) + 32 * (i)))
#define SHIFTED(i, j, k) (((i) << 5 | (j)) << 5 | (k))

// CHECK-DAG: @nested ran fast only
STENCIL(nested, int, NESTED)
// CHECK-DAG: @nested_wide ran fast only
STENCIL(nested_wide, size_t, NESTED)
// CHECK-DAG: @shifted ran fast only
STENCIL(shifted, int, SHIFTED)
// CHECK-DAG: @shifted_unsigned ran fast only
STENCIL(shifted_unsigned, unsigned, SHIFTED)

// CHECK-DAG: @short_counters ran fast only
KERNEL void short_counters(uint16_t n, float *b, const float *a) {
  for (uint16_t j = 0; j < n; j += 1)
    for (uint16_t i = 0; i < n; i += 1)
      b[i * n + j] = a[j * n + i];
}

// The counter goes round twice before it meets its bound.
KERNEL void wrapping_counter(uint8_t n, float *b, const float *a) {
  for (int j = 0; j < 4; j++)
    for (uint8_t i = 0; i != n; i += 3)
      b[i * 4 + j] += a[j];
}

// The shift is negative, and only ever meets unsigned tests.
// CHECK-DAG: @shifted_window ran fast only
KERNEL void shifted_window(int k, double *c, const double *a, const double *w) {
  for (int i = 0; i < 64; i++)
    for (int j = 0; j < 64; j++)
      for (int u = 0; u < k; u++)
        for (int v = 0; v < k; v++) {
          int y = i + u - k / 2, x = j + v - k / 2;
          if (y >= 0 && y < 64 && x >= 0 && x < 64)
            c[i * 64 + j] += a[y * 64 + x] * w[u * 64 + v];
        }
}

// CHECK-DAG: @unsigned_ring ran fast only
KERNEL void unsigned_ring(double *c, const double *a) {
  for (unsigned j = 0; j < 100; j++)
    for (unsigned i = 0; i < 100; i++)
      c[i * 100 + j] = a[i * 100 + (j == 0 ? 99 : j - 1)] + a[(i == 99 ? 0 : i + 1) * 100 + j];
}

// Each row holds queries, keys and values, and each of those several heads.
// CHECK-DAG: @sections ran fast only
KERNEL void sections(int n, int c, int heads, int size, float *d, const float *x) {
  for (int t = 0; t < n; t++)
    for (int h = 0; h < heads; h++)
      for (int u = 0; u <= t; u++)
        for (int i = 0; i < size; i++) {
          d[t * 3 * c + h * size + i] += x[u * 3 * c + c + h * size + i];
          d[u * 3 * c + c + h * size + i] += x[t * 3 * c + h * size + i];
        }
}

// CHECK-DAG: @prolong ran fast only
KERNEL void prolong(int n, double **fine, double **coarse) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      fine[i][j] += coarse[i / 2][j / 2] + coarse[(i + 1) / 2][(j + 1) / 2];
}

// CHECK-DAG: @restrict_to ran fast only
KERNEL void restrict_to(int n, double **fine, double **coarse) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      coarse[i / 2][j / 2] += fine[i][j];
}

// CHECK-DAG: @planes_of_one_array ran fast only
KERNEL void planes_of_one_array(double *q) {
  for (long i = 1; i <= 64; i++)
    for (long j = 1; j <= 64; j++)
      q[8192 + (j - 1) * 64 + i - 1] += q[(j + 1) / 2 * 64 + (i + 1) / 2];
}

SETUP static double **rows(int n) {
  double **table = allocate(U64, n), *cells = doubles(n * n);
  for (int i = 0; i < n; i++)
    table[i] = cells + i * n;
  return table;
}

/// Addresses differ from run to run.
SETUP static void forget(double **table, int n) { memset(table, 0, n * sizeof *table); }

SETUP static void trial(int n, int unused, int alsoUnused) {
  double **fine, **coarse;
  TRY(short_counters(n, floats(n * n), floats(n * n)));
  TRY(sections(n, 38, 2, 19, floats(n * 114), floats(n * 114)));
  TRY(wrapping_counter(n, floats(1024), floats(4)));
  TRY(prolong(n, fine = rows(n), coarse = rows(n / 2 + 1)), forget(fine, n), forget(coarse, n / 2 + 1));
  TRY(restrict_to(n, fine = rows(n), coarse = rows((n + 1) / 2)), forget(fine, n), forget(coarse, (n + 1) / 2));
}

int main(void) {
  TRY(nested(floats(32768), floats(32768)));
  TRY(nested_wide(floats(32768), floats(32768)));
  TRY(shifted(floats(32768), floats(32768)));
  TRY(shifted_unsigned(floats(32768), floats(32768)));
  TRY(shifted_window(5, doubles(4096), doubles(4096), doubles(320)));
  TRY(planes_of_one_array(doubles(12288)));
  TRY(unsigned_ring(doubles(10000), doubles(10000)));
  withSizes(trial, 1, 0, 0);
  withSizes(trial, 16, 0, 0);
  withSizes(trial, 35, 0, 0);
}
