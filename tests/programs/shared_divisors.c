// Vectors divide integers by a divisor that their lanes share, by way of a multiplier.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 --facet-max-x86-level=1 --facet-prefer-gangs | FileCheck %s
// RUN: %facet-cc -O3 --facet-max-x86-level=1 --facet-process-unprofitable -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --check-prefix=IR

// IR-LABEL: define {{.*}}@of_int.facet(
// IR-NOT: {{sdiv|srem}} <
// IR: mul {{.*}}<{{[0-9]+}} x i64>
// IR-NOT: {{sdiv|srem}} <
// IR: {{^}}}

#include "Inputs/harness.h"

#include <limits.h>

// A row whose divisor is zero is skipped.
#define DIVIDE(name, T)                                                       \
  KERNEL void name(int n, int m, const T *divisors, const T *in, T *out) {    \
    for (int j = 0; j < m; j++)                                               \
      for (int i = 0; i < n; i++)                                             \
        if (divisors[i])                                                      \
          out[i * m + j] = in[i * m + j] / divisors[i] + 7u * (out[i * m + j] % divisors[i]); \
  }

// CHECK-DAG: @of_int ran fast only
DIVIDE(of_int, int)
// CHECK-DAG: @of_unsigned ran fast only
DIVIDE(of_unsigned, unsigned)
// CHECK-DAG: @of_short ran fast only
DIVIDE(of_short, short)
// CHECK-DAG: @of_byte ran fast only
DIVIDE(of_byte, unsigned char)

static const int edges[] = {0, 1, -1, 2, -2, 3, 7, -7, 255, 256, 257, 641, 65535, 65536, 65537, 1 << 30, (1 << 30) + 1,
                            INT_MAX - 1, INT_MAX, INT_MIN + 1, INT_MIN};
enum { N = COUNT(edges) };

/// Each edge against each, but for the one quotient that overflows.
SETUP static int *pairs(int isSigned) {
  int *cells = words(N * N);
  for (int at = 0; at < N * N; at++)
    cells[at] = isSigned && edges[at / N] == -1 && edges[at % N] == INT_MIN ? 5 : edges[at % N];
  return cells;
}

SETUP static void trial(int n, int m, int unused) {
  TRY(of_int(n, m, words(n), words(n * m), words(n * m)));
  TRY(of_unsigned(n, m, words(n), words(n * m), words(n * m)));
  TRY(of_short(n, m, halves(n), halves(n * m), halves(n * m)));
  TRY(of_byte(n, m, bytes(n), bytes(n * m), bytes(n * m)));
}

SETUP int main(void) {
  withPositiveSizes(trial);
  TRY(of_int(N, N, edges, pairs(1), pairs(1)));
  TRY(of_unsigned(N, N, (const unsigned *)edges, (unsigned *)pairs(0), (unsigned *)pairs(0)));
}
