// What register tiles do beside the points that the source runs: behind gates, in spare lanes and copies, and at the
// edges of wavefronts.
// LLVM's own vectors would raise flags in masked lanes.
// RUN: %force -O3 -march=native -ffp-contract=off -g -fno-vectorize | FileCheck %s
// RUN: %force -O2 --facet-max-x86-level=1 | FileCheck %s
// RUN: %force -O2 --facet-max-x86-level=1 -flto=thin -fuse-ld=lld | FileCheck %s
// RUN: %force -O2 -fno-math-errno | FileCheck %s
// RUN: %force -O2 | FileCheck %s

#include "Inputs/harness.h"

#include <fenv.h>

// A row with a count of zero has no weights either.
#define SHARES(name, type)                                                                                             \
  KERNEL void name(int n, int m, int p, type *c, const type *a, const type *b, const type *count) {                    \
    for (int i = 0; i < n; i++)                                                                                        \
      for (int k = 0; k < p; k++)                                                                                      \
        if (a[i * p + k] != 0)                                                                                         \
          for (int j = 0; j < m; j++) {                                                                                \
            type divisor = count[i], own = b[j], share = b[k * m + j] * a[i * p + k];                                  \
            if (own > 0)                                                                                               \
              share *= own / divisor;                                                                                  \
            c[i * m + j] += share;                                                                                     \
          }                                                                                                            \
  }
// CHECK-DAG: @whole_shares ran fast only
SHARES(whole_shares, uint32_t)
// CHECK-DAG: @real_shares ran fast only
SHARES(real_shares, double)

// The first row and column take no neighbour.
// CHECK-DAG: @some_neighbours ran fast only
KERNEL void some_neighbours(int n, int m, uint32_t a[][128], const uint32_t picks[][128]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      uint32_t v = picks[i][j];
      if (v & 1)
        v += a[i][j - 1];
      if (v & 2)
        v ^= a[i - 1][j - 1];
      a[i][j] = v & 0xffc;
    }
}

// CHECK-DAG: @last_of_table ran fast only
KERNEL float last_of_table(int n, int m, float c[][128], const float a[][128]) {
  float x = 0;
  for (int i = 2; i < n; i++)
    for (int j = 2; j < m; j++) {
      x = (c[i - 1][j - 1] - c[i][j - 2]) * .5f / (c[i - 1][j - 1] * c[i - 1][j - 1] + 1);
      c[i][j] = x * a[i][j];
    }
  return x;
}

// A spare lane must not multiply an infinity by zero.
// CHECK-DAG: @widened ran fast only
KERNEL void widened(int n, int m, int p, double *c, const double *a, const uint16_t *b) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < p; k++)
      for (int j = 0; j < m; j++)
        c[i * m + j] += a[i * p + k] * (b[k * m + j] | 1);
}

// A spare copy must not find what an earlier call has packed.
// CHECK-DAG: @shifted ran fast only
KERNEL void shifted(int n, int m, int p, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < p; k++)
      for (int j = 0; j < m; j++)
        c[i * m + j] += (a[i * p + k] + 1) * (b[k * m + j] + 2);
}

// CHECK-DAG: @read_twice ran fast only
KERNEL void read_twice(int n, int m, int p, uint8_t c[][128], uint8_t a[][128], const uint32_t b[][128]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < p; k++)
      for (int j = 0; j < m; j++) {
        c[i][j] += a[i][k] < b[j][k] ? a[i][k] : b[j][k];
        c[i][j] -= a[i][k];
      }
}

// LLVM takes the logarithm to be harmless, and its operand stays the same along the rows.
// CHECK-DAG: @steady_logarithm ran fast only
KERNEL void steady_logarithm(int n, int m, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      c[i] = c[i] * b[j] + fabs(a[i] > 0.1 ? log10(a[i]) : 0.5);
}

// Two copies of a quotient must not share a vector with lanes that hold anything.
// CHECK-DAG: @chain_of_quotients ran fast only
KERNEL void chain_of_quotients(size_t n, size_t m, size_t w, float (*restrict a)[w], float *restrict b,
                               const float (*restrict x)[w]) {
  for (size_t i = 1; i < n; i++) {
    for (size_t j = 2; j < m; j++) {
      b[2 * j + 1] = MIN(x[i][j], sqrtf(fabsf(a[2 * j + 1][i]))) + 0.01f;
      a[1][i] = a[1][i] / (1 + fabsf(a[j][j] / (1 + fabsf(sqrtf(fabsf(b[j + i]))))));
    }
    b[i] += x[i][i] * x[i][i];
  }
}

// Most rows never reach the statement that compares x[i].
// CHECK-DAG: @seldom_compared ran fast only
KERNEL double seldom_compared(long p, long n, long m, long side, double *a, const double *x) {
  double s = 1;
  for (long i = 0; i < p; i++) {
    a[((i + 2) * side + i) * side + i] = 0.6 * a[(i * side + p - i - 1) * side + i] - 0.3 * x[i];
    for (long j = n - 1; j >= i; j--)
      for (long k = -1; k < MIN(j, m - 1); k++) {
        s = s / (1 + fabs(x[k + 1] + 0.2 * (0.5 - a[((i + 2) * side + k + 1) * side + j + i])));
        double *cell = &a[(j * side + i) * side + m - k - 2];
        if (k + j == 15)
          *cell = MIN(*cell, 0.6 * s - 0.3 * (x[i] > 0 ? x[i] : 0.0)) + 0.01;
      }
  }
  return s;
}

// Behind a gate, the power keeps its own condition too.
// CHECK-DAG: @gated_power ran fast only
KERNEL void gated_power(int n, int m, int p, float *a, const float *x, const float *y) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (x[i * m + j] > 0)
        for (int k = 0; k < p; k++) {
          a[i * p + k] -= x[i * m + j] * y[k * m + j];
          if (a[i * p + k] > 0)
            a[i * p + k] = powf(a[i * p + k], 0.3f);
        }
}

// Only the last j shows in a, but any may overflow.
// CHECK-DAG: @overwritten ran fast only
KERNEL void overwritten(int n, int p, double (*a)[p], const double *s, const double *x, const double *y) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double t[151];
      for (int k = 0; k < p; k++)
        t[k] = s[k];
      for (int k = 0; k < p; k++)
        t[k] -= x[i * n + j] * y[k * n + j];
      for (int k = 0; k < p; k++)
        a[i][k] = t[k] / 3;
    }
}

// The index goes into the buffer of the cell that it picks, and needs none of its own.
// CHECK-DAG: @packed_once ran fast only
KERNEL void packed_once(int n, int p, int first, double *a, const int *index, const double *x, const float *y) {
  for (int i = n - 1; i >= 0; i--)
    for (int j = n - 1; j >= first; j--)
      for (int k = 0; k < p; k += 3) {
        double t = a[i * p + k] - x[i * n + index[j]] * y[k * n + j];
        a[i * p + k] = t > 0 ? t : 0;
        if (a[i * p + k] > 0)
          a[i * p + k] /= 1 + fabs(a[i * p + k]);
      }
}

#define FLAGS(call) (feclearexcept(FE_ALL_EXCEPT), call, keepBits(fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT)))

SETUP static double *all(double value, int count) {
  double *cells = doubles(count);
  for (int at = 0; at < count; at++)
    cells[at] = value;
  return cells;
}

SETUP static void share(int n, int m, int p) {
  uint32_t *a = allocate(U32, n * p), *count = allocate(U32, n);
  double *x = doubles(n * p), *weights = doubles(n);
  for (int i = 0; i < n; i++)
    count[i] = weights[i] = i != 5;
  for (int k = 0; k < p; k++)
    a[5 * p + k] = x[5 * p + k] = 0;
  whole_shares(n, m, p, allocate(U32, n * m), a, allocate(U32, p * m), count);
  double *c = doubles(n * m), *b = doubles(p * m);
  FLAGS(real_shares(n, m, p, c, x, b, weights));
}

SETUP static void pick(int n, int m) {
  uint32_t(*picks)[128] = allocate(U32, n * 128);
  for (int at = 0; at < 128; at++)
    picks[0][at] = picks[at % n][0] = 0;
  some_neighbours(n, m, allocate(U32, n * 128), picks);
}

SETUP static void pack(int n, int m, int p) {
  double *c = doubles(n * m), *infinite = all(INFINITY, n * p), *huge = all(1e200, (n + m) * p), *small = doubles(n * m);
  uint16_t *narrow = allocate(U16, p * m);
  FLAGS(widened(n, m, p, c, infinite, narrow));
  shifted(n, m, p, doubles(n * m), huge, small);
  c = doubles(n * m);
  FLAGS(shifted(3, m, p, c, small, huge));
}

SETUP static void chain(int n, int m) {
  void *a = allocate(F32, 2 * m * 128), *b = allocate(F32, 2 * (n + m)), *x = allocate(F32, n * 128);
  FLAGS(chain_of_quotients(n, m, 128, a, b, x));
  a = doubles(50 * 50 * 50), x = doubles(50);
  FLAGS(keepReal(seldom_compared(5, 5, 49, 50, a, x)));
}

SETUP static void blends(int n, int m, int p) {
  void *a = floats(n * p), *x = floats(n * m), *y = floats(p * m);
  FLAGS(gated_power(n, m, p, a, x, y));
  double *s = doubles(p), *u = doubles(n * n), *v = doubles(p * n);
  a = doubles(n * p);
  u[3] = v[3] = 1e200;
  FLAGS(overwritten(n, p, a, s, u, v));
  int *index = allocate(U32, n);
  for (int at = 0; at < n; at++)
    index[at] = at * 7 % n;
  packed_once(n, p, 1, doubles(n * p), index, doubles(n * n), floats(p * n));
}

SETUP static void trial(int n, int m, int p) {
  TRY(share(n, m, p));
  TRY(pick(n, m));
  TRY(keepReal(last_of_table(n, m, allocate(F32, n * 128), allocate(F32, n * 128))));
  TRY(steady_logarithm(n, m, doubles(n), doubles(n), doubles(m)));
  TRY(chain(n, m));
  TRY(blends(n, m, p));
  TRY(pack(n, m, p));
  TRY(read_twice(n, m, p, allocate(U8, n * 128), allocate(U8, n * 128), allocate(U32, m * 128)));
}

int main(void) { withSizes(trial, 101, 107, 45); }
