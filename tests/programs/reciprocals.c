// Divisions that go by way of a reciprocal give the division's bits and flags, at every magnitude and in every mode.
// REQUIRES: avx2
// DEFINE: %{said} = %facet-cc -O3 -march=x86-64-v3 --facet-process-unprofitable -Rpass=facet -c %s -o %t.o
// RUN: %{said} --facet-only-func=fixed 2>&1 | grep "replaced divisions with exact products" | count 2
// RUN: %{said} --facet-only-func=shared 2>&1 | grep "replaced divisions with exact products" | count 2
// RUN: %{said} --facet-only-func=constant 2>&1 | grep "replaced divisions with exact products" | count 2
// RUN: %force -O3 -march=x86-64-v3 | FileCheck %s
// RUN: %force -O3 -march=native --facet-parallel | FileCheck %s
// RUN: %force -O2 | FileCheck %s

#include "Inputs/harness.h"

#include <fenv.h>
#include <xmmintrin.h>

enum { Rows = 12, Columns = 200, Cells = Rows * Columns };

#define KERNELS(real)                                                                                                  \
  KERNEL void fixed_##real(int n, int m, real *restrict q, real *restrict r, const real *a, const real *b, real c) {   \
    for (int i = 0; i < n; i++)                                                                                        \
      for (int j = 0; j < m; j++) {                                                                                    \
        q[i * m + j] = a[i * m + j] / b[i * m];                                                                        \
        r[i * m + j] = a[i * m + j] / c / 3;                                                                           \
      }                                                                                                                \
  }                                                                                                                    \
  KERNEL void shared_##real(int n, int m, real *restrict q, const real *a, const real *b) {                            \
    for (int i = 0; i < n; i++)                                                                                        \
      for (int j = 0; j < m; j++) {                                                                                    \
        real d = b[i * m + j];                                                                                         \
        q[i * m + j] = a[i * m + j] / d / d / d / d;                                                                   \
      }                                                                                                                \
  }                                                                                                                    \
  KERNEL void constant_##real(int n, int m, real *restrict q, real *restrict r, const real *a) {                       \
    for (int i = 0; i < n; i++)                                                                                        \
      for (int j = 0; j < m; j++) {                                                                                    \
        q[i * m + j] = a[i * m + j] / -255;                                                                            \
        r[i * m + j] = (real)(i * 7919 - j) / 12 / (real)1.5;                                                          \
      }                                                                                                                \
  }                                                                                                                    \
  SETUP static void try_##real(Element type, int kind, int digits, int reach) {                                        \
    real *q = allocate(type, Cells), *r = allocate(type, Cells), *s = allocate(type, Cells);                           \
    real *a = allocate(type, Cells), *b = allocate(type, Cells);                                                       \
    for (int at = 0; at < Cells; at++) {                                                                               \
      if (kind == Tied)                                                                                                \
        nearTie(digits), a[at] = dividend, b[at] = divisor;                                                            \
      else if (kind == Exact)                                                                                          \
        a[at] = 81 * at, b[at] = 3;                                                                                    \
      else                                                                                                             \
        a[at] = operand(kind, a[at], reach), b[at] = operand(kind == Special ? Plain : kind, b[at], reach / 3);        \
    }                                                                                                                  \
    enter();                                                                                                           \
    fixed_##real(Rows, Columns, q, r, a, b, b[1]);                                                                     \
    leave();                                                                                                           \
    enter();                                                                                                           \
    constant_##real(Rows, Columns, allocate(type, Cells), allocate(type, Cells), a);                                   \
    leave();                                                                                                           \
    enter();                                                                                                           \
    shared_##real(Rows, Columns, s, a, b);                                                                             \
    leave();                                                                                                           \
  }

enum { Plain, Tied, Spread, Special, Exact, Kinds };
static double dividend, divisor;
static unsigned mode;

SETUP static uint64_t draw(void) { return scramble(randomState += 0xd1342543de82ef95u); }

/// Finds whole numbers whose quotient lies as near as can be to halfway between two reals.
SETUP static void nearTie(int digits) {
  for (uint64_t top = 1ull << digits;;) {
    uint64_t b = draw() % top | top / 2 | 1, inverse = b;
    for (int step = 0; step < 5; step++)
      inverse *= 2 - b * inverse;
    int side = draw() & 1 ? 1 : -1;
    uint64_t halves = inverse * side % (2 * top), a = ((unsigned __int128)halves * b - side) >> (digits + 1);
    if (halves >= top) {
      dividend = a, divisor = b;
      dividend /= top, divisor /= top;
      return;
    }
  }
}

SETUP static double operand(int kind, double x, int reach) {
  static const double specials[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, 1e-310, 1e-40, 3e38, 1e308};
  static int exponent;
  // Neighbours have like sizes, so that whole vectors are near each limit of the range.
  if (draw() % 64 == 0)
    exponent = draw() % (2 * 1100);
  if (kind == Spread)
    return ldexp(x, exponent % (2 * reach) - reach);
  if (kind == Special)
    return draw() % 16 ? (draw() % 4 ? x : copysign(0, x)) : specials[draw() % COUNT(specials)];
  return x;
}

SETUP static void enter(void) {
  feclearexcept(FE_ALL_EXCEPT);
  _mm_setcsr(mode);
}

SETUP static void leave(void) {
  keepBits(fetestexcept(FE_ALL_EXCEPT));
  _mm_setcsr(_MM_MASK_MASK);
}

// CHECK-DAG: @fixed_double ran fast only
// CHECK-DAG: @shared_double ran fast only
// CHECK-DAG: @constant_double ran fast only
KERNELS(double)
// CHECK-DAG: @fixed_float ran fast only
// CHECK-DAG: @shared_float ran fast only
// CHECK-DAG: @constant_float ran fast only
KERNELS(float)

int main(void) {
  const unsigned usual = _MM_MASK_MASK | _MM_EXCEPT_INEXACT, flush = _MM_FLUSH_ZERO_ON | 0x40;
  const unsigned modes[] = {usual, _MM_MASK_MASK, usual | flush, usual | _MM_ROUND_UP, usual | _MM_ROUND_TOWARD_ZERO};
  for (int at = 0; at < COUNT(modes); at++)
    for (int kind = 0; kind < Kinds; kind++)
      for (int round = 0; round < 8; round++) {
        mode = modes[at];
        TRY(try_double(F64, kind, 53, 1080));
        TRY(try_float(F32, kind, 24, 150));
      }
}
