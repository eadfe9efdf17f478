// The guard of a gang makes its checks ahead of the source. It must not read what is not there yet, nor raise a flag.
// DEFINE: %{cases} = --cases usual,odd
// RUN: %force -O3 -march=native --facet-prefer-gangs %{cases} | FileCheck %s
// RUN: %force -O2 --facet-prefer-gangs %{cases} | FileCheck %s

#include "Inputs/harness.h"

#include <fenv.h>

#define EACH(i, n) for (int i = 0; i < n; i++)
#define STEP(x) ((x) * (x) / (3 + (x) * (x)) + (x) / (2 + (x) * (x) * (x) * (x)) + 0.25)
#define SETTLE(s) for (int k = 0; s = STEP(s), ++k < m;)

// CHECK-DAG: usual: @local_bound ran fast only
KERNEL void local_bound(int n, int m, const double *in, double *out) {
  EACH(j, n) {
    int counts[80];
    EACH(k, m + 2) counts[k] = k + m;
    double s = in[j];
    EACH(k, counts[1]) s = STEP(s);
    out[j] = s;
  }
}

KERNEL void local_check(int n, int m, const double *in, double *out) {
  EACH(j, n) {
    double t[80], s = 0;
    EACH(k, m + 2) t[k] = STEP(in[j] + k);
    if ((int)t[1] > 100)
      abort();
    EACH(k, m) s = STEP(s) + t[m - 1 - k];
    out[j] = s;
  }
}

double limit;

// The source never converts this one.
// CHECK-DAG: usual: @unreached ran fast only
// CHECK-DAG: odd: @unreached ran fast only
KERNEL void unreached(int n, int m, int at, const double *in, double *out) {
  EACH(j, n) {
    double s = in[j];
    EACH(k, m) {
      s = STEP(s);
      if (k == at) {
        if ((int)limit < 1)
          abort();
        out[j] = s;
        s = STEP(s);
      }
    }
    out[j] = s;
  }
}

// The check passes by the least margin, so the guard has the very number.
// CHECK-DAG: usual: @exactly ran fast only
// CHECK-DAG: odd: @exactly ran original only
KERNEL void exactly(int n, int m, int size, const float *table, float *out) {
  EACH(j, n) {
    if ((int)*table != size)
      abort();
    double s = out[j];
    SETTLE(s);
    out[j] = s;
  }
}

// The bits of a real pick a cell, and the gang has just stored that real.
KERNEL void by_exponent(int n, int m, const double *in, double *out, const double *table, double *results) {
  EACH(j, n) {
    double s = j;
    SETTLE(s);
    out[j] = s * 1e30;
    s += j;
    SETTLE(s);
    uint64_t bits;
    double x = in[j];
    memcpy(&bits, &x, sizeof bits);
    s += table[(bits >> 52 & 2047) - 1000] + 1 / x;
    SETTLE(s);
    results[j] = s;
  }
}

#define WITH_FLAGS(call)                                                                                               \
  TRY(feclearexcept(FE_INVALID | FE_OVERFLOW), call, keepBits(fetestexcept(FE_INVALID | FE_OVERFLOW)))

SETUP static void usual(int n, int m, int p) {
  float size = p * p * p;
  limit = p;
  TRY(local_bound(n, m, doubles(n), doubles(n)));
  TRY(local_check(n, m, doubles(n), doubles(n)));
  WITH_FLAGS(unreached(n, m, -1, doubles(n), doubles(n)));
  TRY(exactly(n, m, p * p * p, &size, floats(n)));
}

SETUP int main(int argc, char **argv) {
  enum { N = 100, M = 3 };
  if (isCase(argc, argv, "usual"))
    return withPositiveSizes(usual), 0;
  static const double limits[] = {1e300, -1e300, NAN, 0x1p31, 2.5, 0};
  EACH(at, COUNT(limits)) {
    limit = limits[at];
    WITH_FLAGS(unreached(N, M, -1, doubles(N), doubles(N)));
  }
  float size = 7.5f;
  TRY(exactly(N, M, 7, &size, floats(N)));
  double *a, *b;
  TRY(a = doubles(N), b = doubles(2 * N), by_exponent(N, M, a, a, b, b + N));
}
