// Callees that work on the blocks of a record in turn store each cell many times. A gang stores it once, and so gains.
// RUN: %force -O3 -march=native --facet-prefer-gangs --cases apart,chained | FileCheck %s
// RUN: %force -O2 --facet-prefer-gangs --cases apart,chained | FileCheck %s
// RUN: %if sse2 %{ %facet-cc -O3 -march=znver3 -gline-tables-only -Rpass=facet -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=CHOSEN %}

#include "Inputs/harness.h"
#include <fenv.h>

#define CALLED static __attribute__((noinline))
#define EACH(i) _Pragma("unroll") for (int i = 0; i < Side; i++)
enum { Side = 4 };
typedef double Square[Side][Side];
struct Cell {
  Square lower, middle, upper;
};

CALLED void subtractProduct(Square to, Square left, Square right) {
  EACH(i) EACH(j) EACH(k) to[i][j] -= left[i][k] * right[k][j];
}

CALLED void solve(Square matrix, Square sides) {
  EACH(p) {
    double scale = 1 / (matrix[p][p] + 100);
    EACH(j) matrix[p][j] *= scale, sides[p][j] *= scale;
    EACH(i) if (i != p) {
      double factor = matrix[i][p];
      EACH(j) matrix[i][j] -= factor * matrix[p][j], sides[i][j] -= factor * sides[p][j];
    }
  }
}

// CHECK-DAG: apart: @eliminate ran fast only
// CHECK-DAG: chained: @eliminate ran original only
// CHOSEN: gangs_records.c:[[#@LINE+2]]:3: remark: optimised: ran 4 iterations side by side
KERNEL void eliminate(int n, struct Cell *cells, struct Cell *before) {
  for (int i = 0; i < n; i++) {
    subtractProduct(cells[i].middle, cells[i].lower, before[i].upper);
    solve(cells[i].middle, cells[i].upper);
  }
}

// A value that is overwritten has still raised its flags.
// CHECK-DAG: apart: @discards ran fast only
KERNEL void discards(int n, int m, const double *in, double *out, double *other) {
  for (int j = 0; j < n; j++) {
    double x = in[j];
    for (int k = 0; k < m; k++)
      x = x * 0.5 + 1 / (2 + x * x);
    out[j] = x / 0.0;
    other[j] = in[j] + x;
    out[j] = x;
  }
}

// The cells of an array whose size is an argument may be one another.
// CHECK-DAG: apart: @revisits ran fast only
KERNEL void revisits(int n, int m, int p, const double *in, double *out) {
  for (int j = 0; j < n; j++) {
    double t[m], x = in[j];
    t[0] = x;
    for (int k = 1; k < m; k++)
      t[k] = x = x * 0.5 + 1 / (2 + x * x);
    t[p % 2 * (m - 1)] = x * 3;
    for (int w = 1; w <= m; w *= 2)
      x = x / (3 + t[0] * t[0]) + t[w - 1];
    out[j] = x;
  }
}

static int isChained;

SETUP static struct Cell *records(int n) { return (void *)doubles(n * 3 * Side * Side); }

SETUP static void run(int n, int m, int p) {
  struct Cell *all;
  TRY(all = records(n + 1), eliminate(n, all + 1, isChained ? all : records(n)));
  TRY(feclearexcept(FE_ALL_EXCEPT), discards(n, m, doubles(n), doubles(n), doubles(n)), keepBits(fetestexcept(FE_DIVBYZERO)));
  TRY(revisits(n, m + 1, p, doubles(n), doubles(n)));
}

SETUP int main(int argc, char **argv) {
  isChained = isCase(argc, argv, "chained");
  if (isChained)
    withSizes(run, 21, 1, 1);
  else
    withPositiveSizes(run);
}
