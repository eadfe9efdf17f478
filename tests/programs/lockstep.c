// Inner loops that end on data run in all lanes at once, with the source's bits, flags and errno.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 --facet-parallel | FileCheck %s
// RUN: %if avx2 %{ %force -O3 -march=x86-64-v3 | FileCheck %s %}
// RUN: %facet-cc -O3 -march=x86-64-v4 -Rpass=facet -Rpass-missed=facet -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK

#include "Inputs/harness.h"

#include <complex.h>
#include <fenv.h>

// A lane that has escaped would overflow if it went on.
// CHECK-DAG: @escape ran fast only
// REMARK-DAG: :[[#@LINE+2]]:3: remark: optimised: {{.*}} in lockstep
KERNEL void escape(int n, int m, int most, uint8_t *times) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) {
      double re = -2 + 3.0 * x / m, im = -1 + 2.0 * y / n, a = 0, b = 0;
      int k = 0;
      for (; k < most && a * a + b * b < 4; k++) {
        double next = a * a - b * b + re;
        b = 2 * a * b + im;
        a = next;
      }
      times[y * m + x] = k;
    }
}

// Two results and two exits. The sums of the other lanes must not reach one that has left.
// CHECK-DAG: @roots ran fast only
// REMARK-DAG: :[[#@LINE+2]]:3: remark: optimised: {{.*}} in lockstep
KERNEL void roots(int n, int most, const double *c, double *x, int *steps) {
  for (int i = 0; i < n; i++) {
    double t = c[i];
    int k = 0;
    for (; k < most; k++) {
      double d = (t * t * t + t - 5 * c[i]) / (3 * t * t + 1);
      if (fabs(d) < 1e-9)
        break;
      t -= d;
    }
    x[i] = t;
    steps[i] = k;
  }
}

// Calls fail in some lanes, and the last failure sets errno.
// CHECK-DAG: @failing ran fast only
// REMARK-DAG: :[[#@LINE+2]]:3: remark: optimised: {{.*}} in lockstep
KERNEL void failing(int n, const double *c, double *x) {
  for (int i = 0; i < n; i++) {
    double t = c[i], sum = 0;
    do {
      if (t > 0.97)
        sum += exp(800 * t);
      else
        sum += sqrt(t + 0.97);
      t *= 0.6;
    } while (fabs(t) > 0.05);
    x[i] = sum;
  }
}

// A lane that is done has a divisor of zero, and so has one that skips the division.
// CHECK-DAG: @divisors ran fast only
KERNEL void divisors(int n, const uint32_t *a, const uint32_t *b, uint32_t *restrict gcd, float *restrict share) {
  for (int i = 0; i < n; i++) {
    uint32_t x = a[i], y = b[i];
    float sum = 0;
    while (y) {
      uint32_t rest = x % y;
      sum += rest ? 1.0f / rest : 0;
      x = y;
      y = rest;
    }
    gcd[i] = x;
    share[i] = sum;
  }
}

// The table lies beside a page that faults, and a lane that is done points past it.
// CHECK-DAG: @bisect ran fast only
// REMARK-DAG: :[[#@LINE+2]]:3: remark: optimised: {{.*}} in lockstep
KERNEL void bisect(int n, int m, const float *table, const float *x, int *restrict at) {
  for (int i = 0; i < n; i++) {
    int low = 0, high = m;
    while (low < high) {
      int middle = (low + high) / 2;
      if (table[middle] < x[i])
        low = middle + 1;
      else
        high = middle;
    }
    at[i] = low;
  }
}

// All lanes share the counter. Some calls have no lane that enters, and no table.
// CHECK-DAG: @first_above ran fast only
KERNEL void first_above(int n, int m, double least, const double *table, const double *x, int *restrict at) {
  for (int i = 0; i < n; i++) {
    int k = 0;
    if (x[i] > least)
      while (k < m && table[k] * table[k] < x[i])
        k++;
    at[i] = k;
  }
}

// CHECK-DAG: @orbits ran fast only
// REMARK-DAG: :[[#@LINE+2]]:3: remark: optimised: {{.*}} in lockstep
KERNEL void orbits(int n, const double *re, const double *im, int *times) {
  for (int i = 0; i < n; i++) {
    double complex z = __builtin_complex(re[i], im[i]);
    int k = 0;
    for (; k < 40 && creal(z) * creal(z) + cimag(z) * cimag(z) < 4; k++)
      z = z * z + __builtin_complex(-0.8, 0.156);
    times[i] = k;
  }
}

// The twin: each iteration starts from where the last has ended.
// REMARK-DAG: :[[#@LINE+3]]:3: remark: not optimised
KERNEL void chained(int n, const double *c, double *x) {
  double t = 1;
  for (int i = 0; i < n; i++) {
    while (fabs(t * t - 2 - c[i]) > 1e-6)
      t = (t + (2 + c[i]) / t) / 2;
    x[i] = t;
  }
}

#define FLAGGED(call)                                                                                                  \
  TRY((feclearexcept(FE_ALL_EXCEPT), feraiseexcept(FE_INEXACT), call, keepBits(fetestexcept(FE_ALL_EXCEPT))))

SETUP static float *rising(int count) {
  float *table = floats(count);
  for (int i = 0; i < count; i++)
    table[i] = -0.8f + 1.6f * i / count;
  return table;
}

SETUP static void trial(int n, int m, int p) {
  FLAGGED(escape(n, m, 3 * p, bytes(n * m)));
  FLAGGED(roots(n * m, p, doubles(n * m), doubles(n * m), words(n * m)));
  FLAGGED(failing(n * m, doubles(n * m), doubles(n * m)));
  // The plain compiler may divide by the zero too, and raise a flag.
  TRY(divisors(n * m, words(n * m), words(n * m), words(n * m), floats(n * m)));
  FLAGGED(bisect(n * m, p, rising(p), floats(n * m), words(n * m)));
  FLAGGED(first_above(n * m, p, 0, doubles(p), doubles(n * m), words(n * m)));
  FLAGGED(first_above(n * m, p, 2, NULL, doubles(n * m), words(n * m)));
  FLAGGED(orbits(n * m, doubles(n * m), doubles(n * m), words(n * m)));
  FLAGGED(chained(n * m, doubles(n * m), doubles(n * m)));
}

int main(void) { withPositiveSizes(trial); }
