// Vectors in which no lane passes its test are skipped.
// RUN: %force -O3 -march=native -fno-math-errno | FileCheck %s
// RUN: %force -O2 -march=x86-64-v3 -fno-math-errno | FileCheck %s
// RUN: %facet-cc -O3 -march=skylake-avx512 -fno-math-errno -Rpass=facet -Rpass-missed=facet -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SAID

#include "Inputs/harness.h"

#include <fenv.h>

#define GRID for (int j = 0; j < n; j++) for (int i = 0; i < m; i++)
#define AT ((long)j * (m + 1) + i)

// CHECK-DAG: @flagged ran fast only
KERNEL void flagged(int n, int m, const int *flag, const float *b, const float *c, const float *d, float *a) {
  // SAID: idle-vectors.c:[[@LINE+1]]:{{.*}} skipped work in vectors where no lane needs it
  GRID if (flag[AT]) a[AT] = b[AT] * (c[AT + 1] - c[AT]) + d[AT];
}

// The test reads what the body writes.
// CHECK-DAG: @draining ran fast only
KERNEL void draining(int n, int m, const double *rate, double *q, double *rain) {
  // SAID: idle-vectors.c:[[@LINE+1]]:{{.*}} skipped work in vectors where no lane needs it
  GRID if (q[AT] > 0) {
    double lost = q[AT] / (2 + rate[AT]);
    q[AT] -= lost;
    rain[AT] += sqrt(lost);
  }
}

// Each row's test reads the row before.
// CHECK-DAG: @spreading ran fast only
KERNEL void spreading(int n, int m, const double *b, const double *c, double *q) {
  GRID if (q[AT] > 0) q[AT + m + 1] = b[AT] * q[AT] + c[AT];
}

// Its idle lanes store too.
// CHECK-DAG: @clearing ran fast only
KERNEL void clearing(int n, int m, const int *flag, const float *b, const float *c, float *a) {
  // SAID: idle-vectors.c:[[@LINE+1]]:{{.*}} skipped work in vectors where no lane needs it
  GRID a[AT] = flag[AT] ? b[AT] / c[AT] : 0;
}

// The idle lanes change what was tested, and a test lies inside the first.
// CHECK-DAG: @condensing ran fast only
KERNEL void condensing(int n, int m, const double *t, double *q, double *vapour) {
  GRID {
    if (q[AT] > 0) {
      double most = 1 / (3 + t[AT]);
      if (vapour[AT] < most)
        vapour[AT] += sqrt(q[AT]) / most;
    } else {
      q[AT] += 1;
    }
    if (q[AT] > 0)
      vapour[AT] *= 2;
  }
}

/// Leaves one cell in so many positive, and the others 0. With 0, none is left.
SETUP static void *thinned(Element type, int count, int period) {
  void *cells = allocate(type, count);
  for (int at = 0; at < count; at++) {
    int isBusy = period && at % period == period - 1;
    if (type == U32)
      ((uint32_t *)cells)[at] = isBusy;
    else
      ((double *)cells)[at] = isBusy * 0.75;
  }
  return cells;
}

SETUP static void trial(int n, int m, int p) {
  int cells = (n + 1) * (m + 1);
  static const int periods[] = {0, 1, 5, 37};
  for (int at = 0; at < COUNT(periods); at++) {
    int period = periods[at];
    TRY(flagged(n, m, thinned(U32, cells, period), floats(cells), floats(cells), floats(cells), floats(cells)));
    TRY(feclearexcept(FE_ALL_EXCEPT), draining(n, m, doubles(cells), thinned(F64, cells, period), doubles(cells)),
        keepBits(fetestexcept(FE_INVALID | FE_DIVBYZERO)));
    TRY(condensing(n, m, doubles(cells), thinned(F64, cells, period), doubles(cells)));
    TRY(spreading(n, m, doubles(cells), doubles(cells), thinned(F64, cells, period)));
    TRY(clearing(n, m, thinned(U32, cells, period), floats(cells), floats(cells), floats(cells)));
  }
  // An idle call stores nothing.
  TRY(flagged(n, m, thinned(U32, cells, 0), floats(cells), floats(cells), floats(cells), readOnly(floats(cells))));
}

int main(void) { withPositiveSizes(trial); }
