// The guard's test for overlap. Inside, two arrays touch; outside, they share
// one element. Both orders in memory are tried.
// RUN: %force --cases inside,outside -O3 -march=native | FileCheck %s

#include "Inputs/harness.h"

// CHECK-DAG: inside: @dense ran fast only
// CHECK-DAG: outside: @dense ran original only
KERNEL void dense(int n, int m, double *b, const double *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      b[i * m + j] += a[i * m + j];
}

// CHECK-DAG: inside: @backwards ran fast only
// CHECK-DAG: outside: @backwards ran original only
KERNEL void backwards(int n, int m, double *b, const double *a) {
  for (int j = m - 1; j >= 0; j--)
    for (int i = n - 1; i >= 0; i--)
      b[i * m + j] += a[(n - 1 - i) * m + j];
}

// An array ends with its last element, not with its last row's padding.
// CHECK-DAG: inside: @padded ran fast only
// CHECK-DAG: outside: @padded ran original only
KERNEL void padded(int n, int m, int ld, double *b, const double *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      b[i * ld + j] += a[i * ld + j];
}

// CHECK-DAG: inside: @both_written ran fast only
// CHECK-DAG: outside: @both_written ran original only
KERNEL void both_written(int n, int m, double *b, double *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      b[i * m + j] = i + 0.5;
      a[i * m + j] = j + 0.25;
    }
}

// The arrays share one byte, which is less than an element of one of them.
// CHECK-DAG: inside: @mixed_sizes ran fast only
// CHECK-DAG: outside: @mixed_sizes ran original only
KERNEL void mixed_sizes(int n, int m, uint32_t *b, const unsigned char *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      b[i * m + j] += 0x01010101u * a[i * m + j];
}

// CHECK-DAG: inside: @invariant_load ran fast only
// CHECK-DAG: outside: @invariant_load ran original only
KERNEL void invariant_load(int n, int m, double *b, const double *factor) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      b[i * m + j] *= *factor;
}

// Arrays that are only read may overlap at will.
// CHECK-DAG: inside: @both_read ran fast only
// CHECK-DAG: outside: @both_read ran fast only
KERNEL void both_read(int n, int m, double *c, const double *b,
                      const double *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      c[i * m + j] = b[i * m + j] * a[i * m + j];
}

SETUP static void trial(int n, int m, int shared) {
  int cells = n * m, ld = m + 3, span = (n - 1) * ld + m;
  int next = cells - shared, nextPadded = span - shared;
  double *x;
  TRY(x = doubles(next + cells), dense(n, m, x, x + next));
  TRY(x = doubles(next + cells), dense(n, m, x + next, x));
  TRY(x = doubles(next + cells), backwards(n, m, x, x + next));
  TRY(x = doubles(next + cells), backwards(n, m, x + next, x));
  TRY(x = doubles(nextPadded + span), padded(n, m, ld, x, x + nextPadded));
  TRY(x = doubles(nextPadded + span), padded(n, m, ld, x + nextPadded, x));
  TRY(x = doubles(next + cells), both_written(n, m, x, x + next));
  TRY(x = doubles(next + cells), both_written(n, m, x + next, x));
  TRY(x = doubles(cells + 1), invariant_load(n, m, x, x + next));
  TRY(x = doubles(cells + 1), invariant_load(n, m, x + 1, x + shared));
  TRY(x = doubles(next + cells), both_read(n, m, doubles(cells), x, x + next));

  uint32_t *w;
  TRY(w = words(2 * cells),
      mixed_sizes(n, m, w, (unsigned char *)(w + cells) - shared));
  TRY(w = words(2 * cells),
      mixed_sizes(n, m, w + cells, (unsigned char *)(w + cells) - next));
}

int main(int argc, char **argv) {
  int shared = isCase(argc, argv, "outside");
  withSizes(trial, 2, 3, shared);
  withSizes(trial, 19, 37, shared);
}
