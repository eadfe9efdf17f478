// Nests as real programs have them: after a flag, in small blocks, and with one array under two names.
// RUN: %trace -O3 -march=native --facet-race=false --cases usual,long | FileCheck %s
// RUN: %force -O3 -march=native --cases twice,panels | FileCheck %s --check-prefix=FORCED
// RUN: %facet-cc -O3 -march=x86-64-v4 -Rpass=facet -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %facet-cc -O3 -march=x86-64-v3 --facet-parallel --facet-print-plan -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PLAN

#include "Inputs/harness.h"

// The later nests must not depend on a version that only the flag leads to.
// CHECK-DAG: usual: @after_flag ran fast only
KERNEL void after_flag(int first, int n, double (*restrict a)[n], double *restrict s, double *restrict t) {
  if (first)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        a[i][j] *= 2;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      s[i] += a[i][j] * t[j];
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      t[n + j] += a[i][j] * s[i];
}

// LLVM gives the first row a path of its own, on which the next row's number is a constant.
// REMARK: :[[#@LINE+2]]:3: remark: optimised
KERNEL void doolittle(int n, float *a) {
  for (int i = 0; i < n; i++) {
    for (int j = i; j < n; j++) {
      float sum = a[i * n + j];
      for (int k = 0; k < i; k++)
        sum -= a[i * n + k] * a[k * n + j];
      a[i * n + j] = sum;
    }
    for (int j = i + 1; j < n; j++) {
      float sum = a[j * n + i];
      for (int k = 0; k < i; k++)
        sum -= a[j * n + k] * a[k * n + i];
      a[j * n + i] = sum / a[i * n + i];
    }
  }
}
// CHECK-DAG: usual: @doolittle ran fast only

// REMARK: :[[#@LINE+2]]:3: remark: optimised: {{.*}} its rows have at most 24 iterations
KERNEL void small_blocks(int count, int side, float *out, const float *in) {
  for (int b = 0; b < count; b++)
    for (int y = 1; y < side - 1; y++)
      for (int x = 1; x < side - 1; x++) {
        int at = (b * side + y) * side + x;
        out[at] = in[at - 1] + in[at + 1] + in[at - side] + in[at + side] - 4 * in[at];
      }
}
// How short a row still gains depends on the CPU.
// CHECK-DAG: usual: @small_blocks ran fast
// CHECK-DAG: long: @small_blocks ran original only

// No call has rows of more than six, so the plan must not wait for longer ones.
// CHECK-DAG: usual: @few_sums ran fast only
KERNEL void few_sums(int n, int m, int p, double *out, const double *a, const double *b) {
  for (int i = 0; i < n; i++) {
    double sums[6];
    for (int j = 0; j < m; j++)
      sums[j] = 0;
    for (int k = 0; k < p; k++)
      for (int j = 0; j < m; j++)
        sums[j] += a[i * p + k] * b[k * m + j];
    for (int j = 0; j < m; j++)
      out[i * m + j] = sums[j] * 2;
  }
}

// The length of a row is a shift by an amount that is known only at run time.
// CHECK-DAG: usual: @shifted_rows ran fast only
KERNEL void shifted_rows(int n, int bits, double *restrict sums, const double *a) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      sums[j] += a[(i << bits) + j];
}

// The language forbids the call that passes one array for both, but programs make it.
// FORCED-DAG: twice: @in_place ran fast and original (fast 2, original 2)
KERNEL void in_place(int n, int m, double *restrict out, const double *restrict in, const double *restrict step) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      out[i * m + j] = in[i * m + j] + step[i * m + j];
}

// An update joins the next step's sums. A panel is one register tile wide, so no threads share its columns.
// PLAN-LABEL: nest gram_schmidt
// PLAN-NOT: parallelise i + j
// PLAN: fuse k
// REMARK: :[[#@LINE+2]]:3: remark: optimised: {{.*}} worked on a dense copy of v
KERNEL void gram_schmidt(int rows, int columns, double v[rows][columns]) {
  for (int done = 0; done < columns; done++)
    for (int c = done + 1; c < columns; c++) {
      double dot = 0;
      for (int r = 0; r < rows; r++)
        dot += v[r][done] * v[r][c];
      for (int r = 0; r < rows; r++)
        v[r][c] -= dot / rows * v[r][done];
    }
}
// FORCED-DAG: panels: @gram_schmidt ran fast only

SETUP static void runInPlace(int n, int m) {
  double *a = doubles(n * m), *step = doubles(n * m);
  in_place(n, m, doubles(n * m), a, step);
  in_place(n, m, a, a, step);
}

SETUP static void runPanels(int rows, int columns, int unused) {
  TRY(gram_schmidt(rows, columns, doubles(rows * columns)));
}

SETUP int main(int argc, char **argv) {
  if (isCase(argc, argv, "usual")) {
    TRY(after_flag(0, 700, doubles(700 * 700), doubles(700), doubles(1400)));
    TRY(shifted_rows(500, 9, doubles(500), doubles(500 << 9)));
    TRY(doolittle(500, floats(500 * 500)));
    for (int side = 9; side <= 26; side++)
      TRY(small_blocks(50, side, floats(50 * side * side), floats(50 * side * side)));
    TRY(few_sums(300, 6, 300, doubles(300 * 6), doubles(300 * 300), doubles(300 * 6)));
  } else if (isCase(argc, argv, "long")) {
    TRY(small_blocks(50, 27, floats(50 * 27 * 27), floats(50 * 27 * 27)));
  } else if (isCase(argc, argv, "twice")) {
    TRY(runInPlace(5, 101));
  } else {
    // The last is too tall for a copy, and is worked on in place.
    static const int sizes[][2] = {{1, 2}, {9, 65}, {70, 66}, {33, 200}, {20000, 70}};
    for (int at = 0; at < COUNT(sizes); at++)
      withSizes(runPanels, sizes[at][0], sizes[at][1], 0);
  }
}
