// LLVM derives each use of a vector's size on its own. A solver's work space is private only if they are seen to be one.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 --facet-max-x86-level=1 | FileCheck %s
// RUN: %if sse2 %{ %facet-c++ -O3 -march=x86-64-v3 -c %s -o %t.o -Rpass=facet 2>&1 | FileCheck %s --check-prefix=GAINS %}

#include "Inputs/harness.h"
#include <vector>

#define EACH(i, from, to) for (int i = from; i < to; i++)
using Vector = std::vector<double>;

__attribute__((always_inline)) static void solve(Vector &y, const double *pivots) {
  int n = y.size();
  EACH(i, 1, n) y[i] = (y[i] - y[i - 1]) / pivots[i];
  y[n - 1] /= 3;
  for (int i = n - 2; i >= 0; i--)
    y[i] = (y[i] - y[i + 1]) / pivots[i];
}

// CHECK-DAG: @made_here ran fast
// GAINS-DAG: :[[@LINE+3]]:3: remark: optimised: {{.*}}interchanged
KERNEL void made_here(int n, int m, double *u, const double *pivots) {
  Vector y(n);
  EACH(j, 0, m) {
    EACH(i, 0, n) y[i] = u[i * m + j];
    solve(y, pivots);
    EACH(i, 0, n) u[i * m + j] = y[i];
  }
}

// CHECK-DAG: @passed ran fast
// GAINS-DAG: :[[@LINE+3]]:3: remark: optimised: {{.*}}interchanged
KERNEL void passed(Vector &y, int m, double *u, const double *pivots) {
  int n = y.size();
  EACH(j, 0, m) {
    EACH(i, 0, n) y[i] = u[i * m + j];
    solve(y, pivots);
    EACH(i, 0, n) u[i * m + j] = y[i];
  }
}

SETUP static void interrupt(int) {}

// This end looks like that of a vector, and may lie elsewhere.
// CHECK-DAG: @shortened ran fast and original
KERNEL void shortened(int n, int m, double *u, bool isShort) {
  double *begin = std::allocator<double>().allocate(n), *end = begin + n;
  EACH(i, 0, n) begin[i] = u[i];
  if (isShort) {
    interrupt(n);
    end = begin + 1;
  }
  EACH(j, 0, m) for (double *at = begin, *to = u + j; at != end; at++, to += m) *to += *at;
  std::allocator<double>().deallocate(begin, n);
}

SETUP static void trial(int n, int m, int) {
  Vector y(n);
  TRY(made_here(n, m, (double *)doubles(n * m), (double *)doubles(n)));
  TRY(passed(y, m, (double *)doubles(n * m), (double *)doubles(n)), keepCells(F64, y.data(), n));
  for (bool isShort : {false, true})
    TRY(shortened(n, m, (double *)doubles(n * m), isShort));
}

int main() { withPositiveSizes(trial); }
