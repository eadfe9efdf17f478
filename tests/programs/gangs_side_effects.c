// Zones, dry runs and unrolled tables leave errno and the flags as the source does, and end when it does.
// RUN: %force -O2 -march=native --facet-prefer-gangs -fno-unroll-loops | FileCheck %s

#include "Inputs/harness.h"

#include <fenv.h>

#define EACH(i, n) for (int i = 0; i < n; i++)
#define WITH_FLAGS(...) \
  TRY(feclearexcept(FE_ALL_EXCEPT), __VA_ARGS__, keepBits(fetestexcept(FE_INVALID | FE_DIVBYZERO)))

// The spare lanes at a zone's end repeat a failure that a later iteration overrules.
// CHECK-DAG: @last_failure ran fast only
KERNEL void last_failure(int n, int w, const double *x, double *side, double *y) {
  EACH(i, n) {
    double v = log(x[i]);
    if (i < w)
      side[i] = side[i] * 0.5 + v;
    y[i] = v * x[i];
  }
}

// CHECK-DAG: @past_zero ran fast only
KERNEL void past_zero(int n, int w, const float *x, const float *table, float *side, float *y) {
  EACH(i, n) {
    if (i > w)
      side[i] = 2.0f / i;
    y[i] = y[i] * x[i] + table[(int)x[i]] / (2 + x[i]);
  }
}

// A dry run knows the tests of both exits, but not those that lead to them.
// CHECK-DAG: @two_exits ran fast only
KERNEL void two_exits(int n, int m, const double *x, const double *table, double *y, double *z) {
  EACH(i, n) {
    double t = fabs(x[i]) + 1;
    int inside = x[i] < 2;
    if (inside)
      y[i] = table[(int)(fabs(x[i]) * m)];
    for (;; t *= 2) {
      if (t < 0) {
        z[i] += t;
        if (!inside)
          break;
      }
      if (t > 100) {
        z[i] *= t;
        if (inside)
          break;
      }
    }
  }
}

// A load after a loop that the dry run skips is still watched.
// CHECK-DAG: @after_loop ran fast and original
KERNEL void after_loop(int n, int m, const double *x, const double *table, double *y) {
  EACH(i, n) {
    double t = fabs(x[i]) + 1;
    if (x[i] < -0.9)
      continue;
    if (x[i] < 2)
      do
        t *= 2;
      while (t < 50);
    else if (x[i] > 3)
      continue;
    y[i] = table[(int)(fabs(x[i]) * m)] / t;
  }
}

static const int dx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, dy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const double weights[9] = {2, 0.5, -1, 1, 0, 3, -0.5, 2, 4};

// CHECK-DAG: @zero_weight ran fast only
KERNEL void zero_weight(int n, int m, const double *a, double *b) {
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < m - 1; x++) {
      double sum = 0;
      EACH(q, 9) {
        double v = a[(y + dy[q]) * m + x + dx[q]];
        if (v > 3)
          sum += 1 / weights[q];
        sum += v;
      }
      b[y * m + x] += sum;
    }
}

// The test of a divisor that all lanes share lies behind one on data, which never passes.
// CHECK-DAG: @shared_test ran fast only
KERNEL void shared_test(int n, int m, const double *x, const double *divisors, double *y) {
  EACH(i, n) EACH(k, m) {
    y[i] = y[i] * 0.5 + x[i];
    if (x[i] > 3 && 1 / divisors[k] > 2)
      y[i] = sqrt(y[i]);
  }
}

SETUP static double *failing(int n) {
  double *x = doubles(n);
  EACH(i, n) x[i] = i == 8 ? 0 : i == 9 ? -1 : 1.5;
  return x;
}

SETUP int main(void) {
  enum { N = 100 };
  double *a;
  TRY(last_failure(N, 9, failing(N), doubles(9), doubles(N)));
  WITH_FLAGS(past_zero(N, 0, floats(N), floats(1), floats(N), floats(N)));
  TRY(two_exits(N, 9, doubles(N), doubles(9), doubles(N), doubles(N)));
  TRY(after_loop(N, 9, doubles(N), doubles(9), doubles(N)));
  TRY(a = doubles(N), after_loop(N, 9, doubles(N), a, a));
  WITH_FLAGS(zero_weight(20, 20, doubles(400), doubles(400)));
  WITH_FLAGS(a = doubles(5), a[2] = 0, shared_test(N, 5, doubles(N), a, doubles(N)));
}
