// A gang that leaves a call to the original, as libm's formulas need the usual rounding, keeps no memory.
// RUN: %trace -O3 -march=native --facet-prefer-gangs --facet-race=false | FileCheck %s
// CHECK-DAG: @columns ran fast and original
// CHECK-DAG: no more memory is mapped

#include "Inputs/harness.h"

#include <fenv.h>

KERNEL void columns(int n, int m, const double *in, double *work, double *out) {
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < m; k++)
      work[k] = exp(in[i] * k / m);
    for (int k = m - 1; k >= 0; k--)
      out[i] = out[i] / 2 + work[k];
  }
}

SETUP static long mappedPages(void) {
  long pages = 0;
  FILE *file = fopen("/proc/self/statm", "r");
  require(file && fscanf(file, "%ld", &pages) == 1, "statm");
  fclose(file);
  return pages;
}

SETUP int main(void) {
  enum { N = 400, M = 1000 };
  double *in = doubles(N), *work = doubles(M), *out = doubles(N);
  columns(N, M, in, work, out);
  fesetround(FE_UPWARD);
  mappedPages();
  long before = mappedPages();
  for (int call = 0; call < 20; call++)
    columns(N, M, in, work, out);
  fesetround(FE_TONEAREST);
  fprintf(stderr, "%s memory is mapped\n", mappedPages() == before ? "no more" : "further");
  report("columns");
}
