// Callees that work on the blocks of a record in turn store each cell many times. A gang stores it once, and so gains.
// RUN: %force -O3 -march=native --facet-prefer-gangs --cases apart,chained | FileCheck %s
// RUN: %force -O2 --facet-prefer-gangs --cases apart,chained | FileCheck %s
// RUN: %if sse2 %{ %facet-cc -O3 -march=znver3 -gline-tables-only -Rpass=facet -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=CHOSEN %}

#include "Inputs/harness.h"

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

static int isChained;

SETUP static struct Cell *records(int n) { return (void *)doubles(n * 3 * Side * Side); }

SETUP static void run(int n, int m, int p) {
  struct Cell *all;
  TRY(all = records(n + 1), eliminate(n, all + 1, isChained ? all : records(n)));
}

SETUP int main(int argc, char **argv) {
  isChained = isCase(argc, argv, "chained");
  if (isChained)
    withSizes(run, 21, 1, 1);
  else
    withPositiveSizes(run);
}
