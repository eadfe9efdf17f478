// Loops whose bodies no model holds run their iterations side by side, with all that they call.
// DEFINE: %{cases} = --cases sound,shared,carried
// RUN: %force -O3 -march=native %{cases} | FileCheck %s
// RUN: %force -O2 %{cases} | FileCheck %s
// RUN: %if avx2 %{ %force -O3 -march=x86-64-v3 -mtune=znver3 -fno-math-errno %{cases} | FileCheck %s %}
// Calls that seem too short to repay the checks are timed all the same.
// RUN: %if avx2 %{ %facet-cc -O3 -march=x86-64-v3 --facet-trace %s -o %t -lm && %t short 2>&1 | FileCheck %s --check-prefix=SHORT %}
// SHORT: along_rows:{{[0-9]+}}: fast {{[1-9]}}
// SHORT-NEXT: because the loops are too short to gain

#define _GNU_SOURCE
#include "Inputs/harness.h"

#include <fenv.h>

#define CALLED static __attribute__((noinline))
#define EACH(i, n) for (int i = 0; i < n; i++)
enum { W = 4, Longest = 80 };

/// Solves a x = b in place, for W columns of c and for r. Its nest keeps it out of every model.
CALLED void eliminate(int w, double a[W][W], double c[W][W], double r[W]) {
  EACH(p, w) {
    double pivot = 1 / a[p][p];
    EACH(q, w) a[p][q] *= pivot, c[p][q] *= pivot;
    r[p] *= pivot;
    EACH(o, w) if (o != p) {
      double f = a[o][p];
      EACH(q, W) a[o][q] -= f * a[p][q], c[o][q] -= f * c[p][q];
      r[o] -= f * r[p];
    }
  }
}

double diagonal[Longest][W][W], upper[Longest][W][W], lastFactor;

#define SOLVE_LINE(AT, diagonal, upper)                                                                                \
  EACH(i, m) {                                                                                                         \
    EACH(p, W) EACH(q, W) {                                                                                            \
      diagonal[i][p][q] = (p == q ? 9 : 0) + u[AT(i)][p] * u[AT(i)][q];                                                \
      upper[i][p][q] = u[AT(i)][p] - u[AT(i)][q] / 3;                                                                  \
    }                                                                                                                  \
    lastFactor = 1 / (3 + u[AT(i)][0]);                                                                                \
    if (i > 0)                                                                                                         \
      EACH(p, W) {                                                                                                     \
        r[AT(i)][p] -= lastFactor * r[AT(i - 1)][p];                                                                   \
        EACH(q, W) diagonal[i][p][q] -= lastFactor * upper[i - 1][p][q];                                               \
      }                                                                                                                \
    eliminate(w, diagonal[i], upper[i], r[AT(i)]);                                                                     \
  }                                                                                                                    \
  for (int i = m - 2; i >= 0; i--)                                                                                     \
    EACH(p, W) EACH(q, W) r[AT(i)][p] -= upper[i][p][q] * r[AT(i + 1)][q];

// The work arrays are globals, and must end as the last line leaves them.
// CHECK-DAG: sound: @along_rows ran fast only
// CHECK-DAG: shared: @along_rows ran original only
KERNEL void along_rows(int n, int m, int w, long pitch, double (*u)[W], double (*r)[W]) {
#define IN_ROW(i) j *pitch + (i)
  EACH(j, n) { SOLVE_LINE(IN_ROW, diagonal, upper) }
}

// The lines cross in memory.
// CHECK-DAG: sound: @along_columns ran fast only
// CHECK-DAG: shared: @along_columns ran original only
KERNEL void along_columns(int n, int m, int w, long pitch, double (*u)[W], double (*r)[W]) {
#define IN_COLUMN(i) (i) * pitch + j
  EACH(j, n) { SOLVE_LINE(IN_COLUMN, diagonal, upper) }
}

// CHECK-DAG: sound: @with_locals ran fast only
KERNEL void with_locals(int n, int m, int w, double (*u)[W], double (*r)[W]) {
  for (int j = n - 1; j >= 0; j--) {
    double own[m][W][W], above[Longest][W][W];
#define BACKWARDS(i) j *m + (i)
    SOLVE_LINE(BACKWARDS, own, above)
  }
}

/// Newton's method, with branches, libm and a local array.
CALLED double settle(int depth, double heat, double water, double *change) {
  double layers[Longest], t = 1 + heat;
  EACH(k, depth) EACH(pass, depth - k) layers[k] = pass ? layers[k] * 0.5 + water : exp(-heat * k);
  for (int step = 0; step < 30; step++) {
    double miss = t * t * t + exp(t / 4) - 5 - water;
    t -= miss / (3 * t * t + exp(t / 4) / 4 + 0.1);
    if (fabs(miss) < 1e-9)
      break;
  }
  if (water > 0.25) {
    EACH(k, depth) {
      if (layers[k] > 1)
        layers[k] = log(layers[k] - 1.1) + 1 / water;
      t += layers[k] > 0 ? layers[k] : 0;
    }
    *change = sqrt(heat);
  } else if (heat < -0.5) {
    *change = pow(-heat, water) / water;
  }
  return t;
}

// Lanes that skip a call set no errno and raise no flag. The sums keep their order.
// CHECK-DAG: sound: @cells ran fast only
KERNEL double cells(int n, int depth, const double *heat, const double *water, double *change, double *out, int *count) {
  double sum = 0, previous = 0, before = 0;
  int warm = 0;
  EACH(j, n) {
    double t = settle(depth, heat[j], water[j], &change[j]);
    out[j] = t + j;
    sum += t;
    warm += t > 2;
    before = previous;
    previous = t;
  }
  *count = warm;
  return sum + before;
}

CALLED void smooth(int m, int first, double *work, const double *in, long pitch) {
  for (int k = first; k < m; k++)
    work[k] = in[k * pitch] / (2 + in[k * pitch]);
  EACH(pass, m / 4 + 1) for (int k = 1; k < m; k++) {
    double x = work[k - 1], y = work[k];
    work[k] = (x * x + y) / (3 + x * y) + (y * y - x) / (4 - x) + x / (5 + y) - y / (6 + x * x);
  }
}

// Only some columns use the work array, and the last of those leaves its values.
// CHECK-DAG: sound: @wet_columns ran fast only
// CHECK-DAG: shared: @wet_columns ran original only
// CHECK-DAG: carried: @wet_columns ran original only
KERNEL void wet_columns(int n, int m, int first, const double *wet, double *work, double *field) {
  EACH(j, n) {
    if (wet[j] < 0.3)
      continue;
    smooth(m, first, work, field + j, n);
    EACH(k, m) field[k * n + j] = work[k];
  }
}

// A cell of the work array that is never written keeps its value for all.
// CHECK-DAG: sound: @fixed_top ran fast only
// CHECK-DAG: carried: @fixed_top ran original only
KERNEL void fixed_top(int n, int m, int first, double *work, double *field) {
  EACH(j, n) {
    smooth(m, first, work, field + j, n);
    EACH(k, m) field[k * n + j] = work[k];
  }
}

// Each record looks up its nodes. Nothing stores where they are.
// CHECK-DAG: sound: @elements ran fast only
KERNEL void elements(int n, int w, const unsigned char (*nodes)[W], const double *restrict x, float *restrict out) {
  EACH(e, n) {
    double a[W][W], c[W][W], r[W];
    EACH(p, W) {
      r[p] = x[nodes[e][p]];
      EACH(q, W) a[p][q] = (p == q ? 7 : 0) + x[nodes[e][q]] * x[nodes[e][p]], c[p][q] = p - q;
    }
    eliminate(w, a, c, r);
    out[e] = r[0] + r[1] * c[2][3] + r[2] * r[3];
  }
}

SETUP static void keepWork(void) {
  keepCells(F64, diagonal, sizeof diagonal / 8);
  keepCells(F64, upper, sizeof upper / 8);
  keepReal(lastFactor);
}

SETUP static void sound(int n, int m, int p) {
  m++;
  int w = 1 + p % W, cells_ = n * m * W, count = 0;
  TRY(along_rows(n, m, w, m, readOnly(doubles(cells_)), doubles(cells_)), keepWork());
  TRY(along_columns(n, m, w, n, readOnly(doubles(cells_)), doubles(cells_)), keepWork());
  TRY(with_locals(n, m, w, doubles(cells_), doubles(cells_)));
  TRY(feclearexcept(FE_ALL_EXCEPT & ~FE_INEXACT),
      keepReal(cells(n, m, doubles(n), doubles(n), doubles(n), doubles(n), &count)), keepBits(count),
      keepBits(fetestexcept(FE_DIVBYZERO | FE_OVERFLOW)));
  TRY(wet_columns(n, m, 0, doubles(n), doubles(m), doubles(n * m)));
  TRY(fixed_top(n, m, 1, doubles(m), doubles(n * m)));
  TRY(elements(n, w, bytes(n * W), doubles(256), floats(n)));
}

SETUP int main(int argc, char **argv) {
  enum { N = 21, M = 6 };
  if (isCase(argc, argv, "sound"))
    withPositiveSizes(sound);
  if (isCase(argc, argv, "short"))
    EACH(call, 10) TRY(along_rows(2 * N, M, W, M, doubles(2 * N * M * W), doubles(2 * N * M * W)));
  if (isCase(argc, argv, "shared")) {
    double *field;
    TRY(along_rows(N, M, W, M - 1, doubles(N * M * W), doubles(N * M * W)), keepWork());
    TRY(along_columns(N, M, W, 1, doubles(N * M * W), doubles(N * M * W)), keepWork());
    TRY(field = doubles(N * M), wet_columns(N, M, 0, doubles(N), field + 9, field));
  }
  if (isCase(argc, argv, "carried")) {
    TRY(wet_columns(N, M, 2, doubles(N), doubles(M), doubles(N * M)));
    TRY(fixed_top(N, M, 2, doubles(M), doubles(N * M)));
  }
}
