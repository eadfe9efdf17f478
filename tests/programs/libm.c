// The functions in vectors give libm's bits, flags and errno, at every magnitude and in every mode.
// REQUIRES: avx2
// RUN: %facet-cc -O3 -march=x86-64-v3 --facet-process-unprofitable -Rpass=facet -c %s -o %t.o 2>&1 \
// RUN:   | grep -E "computed (exp|log|pow|sin|cos) in vectors" | count 14
// RUN: %facet-cc -O3 -march=x86-64-v3 --facet-process-unprofitable --facet-vector-libm=false -Rpass=facet -c %s \
// RUN:   -o %t.o 2>&1 | not grep computed
// RUN: %force -O3 -march=x86-64-v3 | FileCheck %s
// RUN: %force -O3 -march=native --facet-parallel | FileCheck %s
// RUN: %force -O3 -march=native -fno-math-errno -fno-vectorize -DNO_ERRNO | FileCheck %s
// RUN: env GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4 %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 -static | FileCheck %s

#include "Inputs/harness.h"

#include <fenv.h>
#include <xmmintrin.h>

enum { Rows = 9, Columns = 203, Cells = Rows * Columns };

#define MAP(name, real, statement)                                                                                     \
  KERNEL void name(int n, int m, real *restrict out, const real *a, const real *b) {                                   \
    for (int i = 0; i < n; i++)                                                                                        \
      for (int j = 0; j < m; j++) {                                                                                    \
        real x = a[i * m + j], y = b[i * m + j], *to = &out[i * m + j];                                                \
        statement;                                                                                                     \
      }                                                                                                                \
  }

// CHECK-DAG: @of_exp ran fast only
MAP(of_exp, double, *to = exp(y))
// CHECK-DAG: @of_log ran fast only
MAP(of_log, double, *to = log(x))
// CHECK-DAG: @of_pow ran fast only
MAP(of_pow, double, *to = pow(x, y))
// CHECK-DAG: @of_constant ran fast only
MAP(of_constant, double, *to = pow(x, 1.4) + pow(1.7, y))
// CHECK-DAG: @of_rows ran fast only
MAP(of_rows, double, *to = exp(log(x) * b[i * m]) + exp(b[j]) + log(a[i]))
// CHECK-DAG: @of_some ran fast only
MAP(of_some, double, if (j % 5 && y != 0 && x == fabs(x)) *to = pow(x, y))
// CHECK-DAG: @of_expf ran fast only
MAP(of_expf, float, *to = expf(y))
// CHECK-DAG: @of_powf ran fast only
MAP(of_powf, float, *to = powf(x, y))
// CHECK-DAG: @of_mixed ran fast only
MAP(of_mixed, float, *to = log(x) / (1 + expf(-y)))
// CHECK-DAG: @of_sin ran fast only
MAP(of_sin, double, *to = sin(y))
// CHECK-DAG: @of_cos ran fast only
MAP(of_cos, double, *to = cos(x))
// CHECK-DAG: @of_sinf ran fast only
MAP(of_sinf, float, *to = sinf(x))
// CHECK-DAG: @of_cosf ran fast only
MAP(of_cosf, float, *to = cosf(y))
// CHECK-DAG: @of_turn ran fast only
MAP(of_turn, double, *to = sin(y) - cos(y) * 0x1p-20)

// CHECK-DAG: @summed ran fast only
KERNEL void summed(int n, int m, double *restrict out, const double *a, const double *b) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      out[j] += exp(b[j] - b[i]) * a[i];
}

enum { Plain, NearOne, Wide, Limits, Special, Exact, Angles, Kinds };

SETUP static uint64_t draw(void) { return scramble(randomState += 0xd1342543de82ef95u); }

SETUP static double special(double x) {
  static const double all[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, 1e-310, 1e-40, 1e-170, 3e38, 1e308, -2, 1};
  return draw() % 16 ? x : all[draw() % COUNT(all)];
}

/// Turns two numbers below 1 in magnitude into a base and an exponent.
SETUP static void shape(int kind, int isFloat, double *x, double *y) {
  int reach = isFloat ? 150 : 1080;
  switch (kind) {
  case Plain: *x = fabs(*x) * 9, *y *= 6; break;
  case NearOne: *x = 1 + ldexp(*x, -(int)(draw() % 54)), *y = ldexp(*y, 9 - (int)(draw() % 80)); break;
  case Wide: *x = ldexp(fabs(*x), (int)(draw() % (2 * reach)) - reach), *y *= 2; break;
  case Limits: *x = 2.7 + *x / 8, *y = copysign(reach * 0.66 * (1 + *y / 8), *y); break;
  case Special: *x = special(fabs(*x)), *y = special(*y); break;
  case Exact: *x = 1, *y = 0; break;
  // At the last of these, glibc's sin and sincos differ.
  case Angles: *x = rint(ldexp(*x, draw() % 32)) * M_PI / 32, *y = draw() % 8 ? *x : 0x1.ad1fb54442d18p+0; break;
  }
}

typedef void Doubles(int, int, double *, const double *, const double *);
typedef void Floats(int, int, float *, const float *, const float *);

SETUP static void try(Doubles *wide, Floats *narrow, int kind, unsigned mode) {
  Element type = wide ? F64 : F32;
  void *out = allocate(type, Cells), *a = allocate(type, Cells), *b = allocate(type, Cells);
  for (int at = 0; at < Cells; at++) {
    double x, y;
    fill(F64, &x, 1), fill(F64, &y, 1);
    shape(kind, !wide, &x, &y);
    if (wide)
      ((double *)a)[at] = x, ((double *)b)[at] = y;
    else
      ((float *)a)[at] = x, ((float *)b)[at] = y;
  }
  errno = untouchedErrno;
  feclearexcept(FE_ALL_EXCEPT);
  _mm_setcsr(mode);
  if (wide)
    wide(Rows, Columns, out, a, b);
  else
    narrow(Rows, Columns, out, a, b);
  keepBits(fetestexcept(FE_ALL_EXCEPT));
  _mm_setcsr(_MM_MASK_MASK);
#ifdef NO_ERRNO
  errno = 0;
#endif
}

int main(void) {
  const unsigned usual = _MM_MASK_MASK | _MM_EXCEPT_INEXACT, flush = _MM_FLUSH_ZERO_ON | 0x40;
  const unsigned modes[] = {usual, usual, usual, _MM_MASK_MASK, usual | flush, usual | _MM_ROUND_UP};
  for (int at = 0; at < COUNT(modes); at++)
    for (int kind = 0; kind < Kinds; kind++) {
      TRY(try(of_exp, 0, kind, modes[at]));
      TRY(try(of_log, 0, kind, modes[at]));
      TRY(try(of_pow, 0, kind, modes[at]));
      TRY(try(of_constant, 0, kind, modes[at]));
      TRY(try(of_rows, 0, kind, modes[at]));
      TRY(try(of_some, 0, kind, modes[at]));
      TRY(try(summed, 0, kind, modes[at]));
      TRY(try(0, of_expf, kind, modes[at]));
      TRY(try(0, of_powf, kind, modes[at]));
      TRY(try(0, of_mixed, kind, modes[at]));
      TRY(try(of_sin, 0, kind, modes[at]));
      TRY(try(of_cos, 0, kind, modes[at]));
      TRY(try(of_turn, 0, kind, modes[at]));
      TRY(try(0, of_sinf, kind, modes[at]));
      TRY(try(0, of_cosf, kind, modes[at]));
    }
}
