// Register tiles and cache tiles at their edges. Every array touches an
// inaccessible page, so a tile that reaches past a remainder faults.
// RUN: %force --cases edges,empty -O3 -march=native | FileCheck %s
// RUN: %force --cases edges,empty -O2 | FileCheck %s

#include "Inputs/harness.h"

// CHECK-DAG: edges: @product ran fast only
KERNEL void product(int n, int m, int p, double *c, const double *a,
                    const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// Neither operand is contiguous along an independent loop.
// CHECK-DAG: edges: @distances ran fast only
KERNEL void distances(int n, int m, int p, float *c, const float *a,
                      const float *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      float sum = 0;
      for (int k = 0; k < p; k++) {
        float difference = a[i * p + k] - b[j * p + k];
        sum += difference * difference;
      }
      c[i * m + j] = sum;
    }
}

// CHECK-DAG: edges: @filter ran fast only
KERNEL void filter(int n, int m, int p, float *out, const float *in,
                   const float *taps) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        out[i * m + j] += taps[k] * in[i * (m + p - 1) + j + k];
}

// CHECK-DAG: edges: @mixed_widths ran fast only
KERNEL void mixed_widths(int n, int m, int p, uint32_t *c, const uint16_t *a,
                         const uint8_t *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// CHECK-DAG: edges: @byte_columns ran fast only
KERNEL void byte_columns(int n, int m, uint8_t *sums, const uint8_t *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      sums[j] += a[i * m + j];
}

// An unused lane must not divide by zero.
// CHECK-DAG: edges: @quotients ran fast only
KERNEL void quotients(int n, int m, uint32_t *sums, const uint32_t *a,
                      const uint32_t *divisors) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      sums[j] += a[i * m + j] / divisors[j];
}

SETUP static void *oddWords(int count) {
  uint32_t *cells = words(count);
  for (int i = 0; i < count; i++)
    cells[i] = cells[i] % 1000 | 1;
  return cells;
}

SETUP static void trial(int n, int m, int p) {
  TRY(product(n, m, p, doubles(n * m), doubles(n * p), doubles(p * m)));
  TRY(distances(n, m, p, floats(n * m), floats(n * p), floats(m * p)));
  TRY(filter(n, m, p, floats(n * m), floats(n * MAX(m + p - 1, 0)), floats(p)));
  TRY(mixed_widths(n, m, p, words(n * m), halves(n * p), bytes(p * m)));
  TRY(byte_columns(n, m, bytes(m), bytes(n * m)));
  TRY(quotients(n, m, words(m), words(n * m), oddWords(m)));
}

SETUP static void withEdgeSizes(void) {
  static const int edges[] = {2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 256};
  for (int at = 0; at < COUNT(edges); at++)
    for (int size = edges[at] - 1; size <= edges[at] + 1; size++) {
      withSizes(trial, size, 35, 5);
      withSizes(trial, 13, size, 5);
      withSizes(trial, 13, 35, size);
      if (size <= 65)
        withSizes(trial, size, size, size);
    }
  withSizes(trial, 257, 255, 257);
}

int main(int argc, char **argv) {
  if (isCase(argc, argv, "edges"))
    withEdgeSizes();
  if (isCase(argc, argv, "empty"))
    withEmptySizes(trial);
}
