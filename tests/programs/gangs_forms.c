// What a gang's body may hold, and what its guard turns away.
// DEFINE: %{how} = --facet-prefer-gangs --cases sound,shared,stopped
// RUN: %force -O3 -march=native %{how} | FileCheck %s
// RUN: %force -O2 -fno-math-errno %{how} | FileCheck %s
// RUN: %facet-cc -O2 -march=native --facet-prefer-gangs --facet-process-unprofitable -Rpass=facet %s -lm -o %t 2>&1 \
// RUN:   | grep -c 'iterations side by side' | grep -x 7
// RUN: %t quiet

#include "Inputs/harness.h"

#include <fenv.h>

#define EACH(i, n) for (int i = 0; i < n; i++)

// CHECK-DAG: sound: @tables ran fast only
// CHECK-DAG: shared: @tables ran original only
KERNEL void tables(int n, int m, double **in, double **out) {
  EACH(j, n) EACH(k, m) out[k + 1][j] = out[k][j] * in[k][j] + 1;
}

// CHECK-DAG: sound: @checked ran fast only
// CHECK-DAG: stopped: @checked ran original only
KERNEL int checked(int n, int m, unsigned long size, double *a) {
  EACH(j, n) EACH(k, m) {
    unsigned long at = (long)k * n + j;
    if (at >= size)
      return 1;
    a[at] = a[at] * a[at] + k;
  }
  return 0;
}

// CHECK-DAG: sound: @wrapping ran fast only
// CHECK-DAG: stopped: @wrapping ran original only
KERNEL void wrapping(int n, int m, unsigned char first, const double *table, double *restrict out) {
  EACH(j, n) {
    double sum = 0, x = table[(unsigned char)(first + j)];
    EACH(k, m) sum = sum * x + 1;
    out[j] = sum;
  }
}

// Each lane picks its own cells of a local array.
// CHECK-DAG: sound: @picking ran fast only
KERNEL void picking(int n, int m, const unsigned char *keys, double *restrict out) {
  EACH(j, n) {
    double sums[16] = {0};
    EACH(k, m) sums[keys[k * n + j] % 16] += 1. / (k + 3);
    out[j] = sums[keys[j] % 7] + sums[15];
  }
}

// The guard finds the range that is gathered from.
// CHECK-DAG: sound: @gathering ran fast only
// CHECK-DAG: shared: @gathering ran original only
KERNEL void gathering(int n, int m, const int *at, const double *x, double *out) {
  EACH(j, n) {
    double sum = 0;
    EACH(k, m) sum = sum / 3 + x[at[k * n + j]];
    out[j] = sum;
  }
}

// LLVM computes both arms, and its back end may branch again. So the gang divides only where the source does.
// CHECK-DAG: sound: @arms ran fast only
KERNEL void arms(int n, int m, const int *restrict counts, double *restrict out) {
  EACH(j, n) {
    double s = 1;
    EACH(k, m) s = counts[k * n + j] ? (s + 1) / counts[k * n + j] : 0.5;
    out[j] = s;
  }
}

// All lanes share the test and the root behind it.
// CHECK-DAG: sound: @shared_root ran fast only
KERNEL double shared_root(int n, const double *level, double *out) {
  double last = 0;
  EACH(j, n) {
    out[j] = 1 / (2 + out[j]);
    last = *level >= 0 ? sqrt(*level) : 0.5;
  }
  return last;
}

SETUP static double **rows(int n, int m, int pitch) {
  static double *store[2][200];
  static int turn;
  double **table = store[turn++ % 2], *cells = doubles(m * pitch + n);
  EACH(k, m + 1) table[k] = cells + k * pitch;
  return table;
}

SETUP static int *below(int count, int limit) {
  unsigned *all = words(count);
  EACH(k, count) all[k] %= limit;
  return (int *)all;
}

SETUP static void sound(int n, int m, int p) {
  TRY(tables(n, m, rows(n, m, n), rows(n, m, n)));
  TRY(keepBits(checked(n, m, n * m, doubles(n * m))));
  TRY(wrapping(n, m, p, doubles(256), doubles(n)));
  TRY(picking(n, m, bytes(n * m), doubles(n)));
  TRY(gathering(n, m, below(n * m, p), doubles(p), doubles(n)));
  TRY(arms(n, m, below(n * m, 3), doubles(n)));
  TRY(keepReal(shared_root(n, doubles(1), doubles(n))));
}

SETUP int main(int argc, char **argv) {
  enum { N = 21, M = 6 };
  if (isCase(argc, argv, "sound"))
    withPositiveSizes(sound);
  if (isCase(argc, argv, "shared")) {
    double *field;
    TRY(tables(N, M, rows(N, M, N), rows(N, M, 1)));
    TRY(field = doubles(2 * N), gathering(N, M, below(N * M, 2 * N), field, field + 3));
  }
  if (isCase(argc, argv, "quiet")) {
    double low = -1;
    TRY(arms(N, M, below(N * M, 3), doubles(N)), require(!fetestexcept(FE_DIVBYZERO), "no division by zero"));
    TRY(shared_root(N, &low, doubles(N)), require(!fetestexcept(FE_INVALID), "no root of a negative number"));
  }
  if (isCase(argc, argv, "stopped")) {
    TRY(keepBits(checked(N, M, N * M - 2, doubles(N * M - 2))));
    TRY(wrapping(N, M, 250, doubles(256), doubles(N)));
  }
}
