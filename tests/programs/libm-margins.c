// Vectors settle most lanes, but none whose true value is nearer to a tie than glibc's error. With any other
// library they settle none. The wrappers below mark the lanes that call, and long doubles give the true values.
// REQUIRES: avx2
// DEFINE: %{build} = %facet-cc -O3 --facet-process-unprofitable %s -lm -o %t \
// DEFINE:   -Wl,--wrap=exp,--wrap=log,--wrap=pow,--wrap=expf,--wrap=powf,--wrap=sin,--wrap=cos,--wrap=sinf,--wrap=cosf
// RUN: %{build} -march=x86-64-v3 && %t | FileCheck %s
// RUN: %{build} -march=native && %t | FileCheck %s
// RUN: %t other | FileCheck %s --check-prefix=OTHER
// A function that is not glibc's under both names is not even tried.
// RUN: %{build} -march=native -DFOREIGN && %t | FileCheck %s --check-prefix=OTHER

// CHECK-COUNT-9: settled {{8[5-9]|9[0-9]}}%, 0 wrong, 0 too near
// OTHER-COUNT-9: settled 0%

#include "Inputs/harness.h"

#ifndef ROUNDS
#define ROUNDS 8
#endif
enum { Rows = 64, Columns = 1001, Cells = Rows * Columns };

static int marks, isOther;

#define WRAP(real, name, parameters, ...)                                                                              \
  real __real_##name parameters;                                                                                       \
  SETUP real __wrap_##name parameters {                                                                                \
    return marks ? NAN : isOther ? name##l_of(__VA_ARGS__) : __real_##name(__VA_ARGS__);                               \
  }
#ifndef FOREIGN
#define ALIAS(real, name, second, parameters) real second parameters __attribute__((alias("__wrap_" #name)));
#else
#define ALIAS(...)
#endif
#define expl_of expl
#define logl_of logl
#define powl_of powl
#define expfl_of expl
#define powfl_of powl
#define sinl_of sinl
#define cosl_of cosl
#define sinfl_of sinl
#define cosfl_of cosl
WRAP(double, exp, (double x), x)
WRAP(double, log, (double x), x)
WRAP(double, pow, (double x, double y), x, y)
WRAP(float, expf, (float x), x)
WRAP(float, powf, (float x, float y), x, y)
WRAP(double, sin, (double x), x)
WRAP(double, cos, (double x), x)
WRAP(float, sinf, (float x), x)
WRAP(float, cosf, (float x), x)
ALIAS(double, exp, expf64, (double))
ALIAS(double, log, logf64, (double))
ALIAS(double, pow, powf64, (double, double))
ALIAS(float, expf, expf32, (float))
ALIAS(float, powf, powf32, (float, float))
ALIAS(double, sin, sinf64, (double))
ALIAS(double, cos, cosf64, (double))
ALIAS(float, sinf, sinf32, (float))
ALIAS(float, cosf, cosf32, (float))

static double x[Cells], y[Cells], out[Cells];

#define MAP(name, formula)                                                                                             \
  KERNEL void name(int n, int m) {                                                                                     \
    for (int i = 0; i < n; i++)                                                                                        \
      for (int j = 0; j < m; j++)                                                                                      \
        out[i * m + j] = formula;                                                                                      \
  }
#define X x[i * m + j]
#define Y y[i * m + j]
MAP(of_exp, exp(Y))
MAP(of_log, log(X))
MAP(of_pow, pow(X, Y))
MAP(of_expf, expf(Y))
MAP(of_powf, powf(X, Y))
MAP(of_sin, sin(Y))
MAP(of_cos, cos(Y))
MAP(of_sinf, sinf(Y))
MAP(of_cosf, cosf(Y))

enum { Exp, Log, Pow, Sin, Cos };

SETUP static void choose(int which, int digits, int at) {
  fill(F64, &x[at], 1), fill(F64, &y[at], 1);
  int reach = digits == 53 ? 1000 : 100;
  x[at] = at % 3 ? 1 + x[at] / (at % 3 == 1 ? 2 : 16) : ldexp(1.5 + x[at] / 2, at / 3 % (2 * reach) - reach);
  y[at] *= which == Exp ? (at % 2 ? 2 : 0.68 * reach) : at % 3 ? (at % 16 ? 4 : 127) : 0.9;
  if (which >= Sin)
    y[at] = ldexp(y[at], at % 25 - 8);
  if (digits == 24)
    x[at] = (float)x[at], y[at] = (float)y[at];
}

/// The library's error before it rounds is `fixed + growing * |log result|`, in units of the last place for doubles
/// and as a share of the value for floats.
SETUP static void check(void kernel(int, int), int which, int digits, double fixed, double growing) {
  long settled = 0, wrong = 0, near = 0;
  marks = 0;
  choose(which, digits, 1);
  kernel(1, 2);
  marks = 1;
  for (int round = 0; round < ROUNDS; round++) {
    for (int at = 0; at < Cells; at++)
      choose(which, digits, at);
    kernel(Rows, Columns);
    for (int at = 0; at < Cells; at++) {
      if (isnan(out[at]))
        continue;
      long double truth = which == Pow ? powl(x[at], y[at]) : which == Log ? logl(x[at]) : (which == Exp ? expl : which == Sin ? sinl : cosl)(y[at]);
      if (truth == 0) {
        wrong += out[at] != 0;
        continue;
      }
      long double unit = ldexpl(1, ilogbl(truth) + 1 - digits), off = fabsl(truth - out[at]) / unit;
      long double error = (fixed + growing * fabsl(logl(fabsl(truth)))) * (digits == 53 ? 1 : fabsl(truth) / unit);
      if (which >= Sin && digits == 53 && fabsl(truth) >= 0.5)
        error /= 4;
      settled++;
      wrong += off > 0.5;
      near += off > 0.5 - error;
    }
  }
  printf("settled %ld%%, %ld wrong, %ld too near\n", 100 * settled / Cells / ROUNDS, wrong, near);
}

int main(int argc, char **argv) {
  isOther = isCase(argc, argv, "other");
  check(of_exp, Exp, 53, 0.011, 0);
  check(of_log, Log, 53, 0.020, 0);
  check(of_pow, Pow, 53, 0.011, 1.5 * 0x1p-15);
  check(of_expf, Exp, 24, 1.69 * 0x1p-34, 0);
  check(of_powf, Pow, 24, 1.69 * 0x1p-34, 1.83 * 0x1p-33);
  check(of_sin, Sin, 53, 0.033, 0);
  check(of_cos, Cos, 53, 0.033, 0);
  check(of_sinf, Sin, 24, 0.0335 * 0x1p-23, 0);
  check(of_cosf, Cos, 24, 0.0335 * 0x1p-23, 0);
}
