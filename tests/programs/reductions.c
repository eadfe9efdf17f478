// A reduction is regrouped only for integers, or where the fast-math flags allow.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %facet-cc -O3 -march=native -c %s -o %t.o -Rpass=facet -Rpass-missed=facet 2>&1 | FileCheck %s --check-prefix=SAID

#include "Inputs/harness.h"

#define REDUCE(name, Result, Element, start, step)                                                                     \
  KERNEL Result name(int n, int m, const Element *a) {                                                                 \
    Result s = start;                                                                                                  \
    for (int j = 0; j < m; j++)                                                                                        \
      for (int i = 0; i < n; i++) {                                                                                    \
        Result x = a[i * m + j];                                                                                       \
        s = step;                                                                                                      \
      }                                                                                                                \
    return s;                                                                                                          \
  }

// CHECK-DAG: @sum ran fast
// SAID: :[[#@LINE+1]]:1: remark: optimised: {{.*}}vectorised
REDUCE(sum, int, int16_t, 7, s + x)
// CHECK-DAG: @product ran fast
// SAID: :[[#@LINE+1]]:1: remark: optimised: {{.*}}vectorised
REDUCE(product, uint32_t, uint32_t, 3, s * (x | 1))
// CHECK-DAG: @parity ran fast
// SAID: :[[#@LINE+1]]:1: remark: optimised: {{.*}}vectorised
REDUCE(parity, uint32_t, uint32_t, 5, s ^ x)
// CHECK-DAG: @common ran fast
// SAID: :[[#@LINE+1]]:1: remark: optimised: {{.*}}vectorised
REDUCE(common, uint32_t, uint32_t, ~1u, s & (x | 0xffff))
// CHECK-DAG: @least ran fast
// SAID: :[[#@LINE+1]]:1: remark: optimised: {{.*}}vectorised
REDUCE(least, int, int, 9, MIN(s, x))
// CHECK-DAG: @greatest ran fast
// SAID: :[[#@LINE+1]]:1: remark: optimised: {{.*}}vectorised
REDUCE(greatest, uint32_t, uint32_t, 9, MAX(s, x))
// SAID: :[[#@LINE+1]]:1: remark: not optimised: no legal order
REDUCE(real_sum, double, double, 0, s + x)

// Small whole numbers add up exactly in any order.
// CHECK-DAG: @loose_sum ran fast
KERNEL double loose_sum(int n, int m, const int16_t *a) {
#pragma clang fp reassociate(on)
  double s = 0;
  // SAID: :[[#@LINE+1]]:3: remark: optimised: {{.*}}vectorised
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      s += a[i * m + j];
  return s;
}

// Each column needs the total so far.
// CHECK-DAG: @running_totals ran fast
KERNEL void running_totals(int n, int m, uint32_t *totals, const uint32_t *a) {
  uint32_t s = 0;
  for (int j = 0; j < m; j++) {
    for (int i = 0; i < n; i++)
      s += a[i * m + j];
    totals[j] = s;
  }
}

// Each step needs it, so nothing may be regrouped.
// CHECK-DAG: @prefix_sums ran fast
KERNEL void prefix_sums(int n, int m, uint32_t *b, const uint32_t *a) {
  uint32_t s = 0;
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      b[i * m + j] = s += a[i * m + j];
}

SETUP static void trial(int n, int m, int p) {
  TRY(keepBits(sum(n, m, halves(n * m))));
  TRY(keepBits(product(n, m, words(n * m))));
  TRY(keepBits(parity(n, m, words(n * m))));
  TRY(keepBits(common(n, m, words(n * m))));
  TRY(keepBits(least(n, m, words(n * m))));
  TRY(keepBits(greatest(n, m, words(n * m))));
  TRY(keepReal(real_sum(n, m, doubles(n * m))));
  TRY(keepReal(loose_sum(n, m, halves(n * m))));
  TRY(running_totals(n, m, words(m), words(n * m)));
  TRY(prefix_sums(n, m, words(n * m), words(n * m)));
}

int main(void) { withAllSizes(trial); }
