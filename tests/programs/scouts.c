// Nests over many rows are raced against a copy that prefetches them. The arrays end at a page that cannot be read, so
// the prefetches reach into it.
// DEFINE: %{small} = --facet-target-2nd-cache-level-size=65536 --facet-function-budget=0 --facet-convoys=false
// RUN: %trace -O3 -march=native %{small} --cases large,tiny | FileCheck %s --implicit-check-not="@{{pair|loose|off}} scout"
// RUN: %trace -O2 -g -march=native %{small} --cases large,tiny | FileCheck %s
// RUN: %facet-cc -O3 -march=x86-64-v4 %{small} -S -emit-llvm -Rpass=facet -Rpass-missed=facet %s -o - 2>%t.said \
// RUN:   | FileCheck %s --check-prefix=IR
// RUN: FileCheck %s --check-prefix=SAID < %t.said
// RUN: %facet-cc -O3 -march=x86-64-v4 %{small} --facet-scouts=false -S %s -o - | not grep prefetch
// RUN: %facet-cc -O3 -march=x86-64-v4 %{small} --facet-race=false -S %s -o - | not grep prefetch
// RUN: %facet-cc -O3 -march=x86-64-v4 %{small} -flto=thin -Rpass=facet -c %s -o %t.o 2>&1 | not grep prefetch
//
// Two copies might differ once a link has folded constants into one, or if products may be fused at will.
// RUN: %facet-cc -O3 -march=x86-64-v4 %{small} -flto -Rpass=facet -c %s -o %t.o 2>&1 | not grep prefetch
// RUN: %facet-cc -O3 -march=x86-64-v4 %{small} -ffp-contract=fast -S %s -o - | not grep flow.facet.scout
//
// The remark is only for loops that have become vectors.
// RUN: %facet-cc -O3 -march=x86-64-v4 %{small} -fno-vectorize -fno-unroll-loops -Rpass=facet -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SCALAR --implicit-check-not=prefetched
//
// A second run leaves them as they are.
// RUN: %facet-cc -O3 -march=x86-64-v4 %{small} -c -emit-llvm %s -o %t.bc
// RUN: %facet-cc -O3 -march=x86-64-v4 %{small} -Rpass=facet -c %t.bc -o %t.o 2>&1 | not grep prefetched

#include "Inputs/harness.h"

#define EACH(i, first, n) for (int i = first; i < n; i++)

// The subscript is an int that LLVM extends at each access. Neighbours in a row share a prefetch, and the row of
// weights, which stays in a cache, has none.
// CHECK-DAG: large: @flow scout ran fast and original
// CHECK-DAG: tiny: @flow scout ran original only
// IR-LABEL: define {{.*}} @flow(
// IR-NOT: call void @llvm.prefetch
// IR-LABEL: define {{.*}} @flow.facet.scout(
// IR-COUNT-6: call void @llvm.prefetch
// IR-NOT: call void @llvm.prefetch
KERNEL void flow(int n, int row, int plane, double *restrict out, const double *in, const double *weight) {
  // SAID: scouts.c:[[@LINE+3]]:{{.*}} not optimised:
  // SAID: scouts.c:[[@LINE+4]]:{{.*}} optimised: prefetched its rows
  // SCALAR: scouts.c:[[@LINE+3]]:{{.*}} prefetched
  EACH(k, 1, n - 1) EACH(j, 1, n - 1)
#pragma clang loop vectorize_width(8) interleave_count(1) unroll(disable)
  EACH(i, 1, n - 1) {
    int at = i + j * row + k * plane;
    out[at] += weight[i] * (in[at - 1] + in[at + 1] + in[at - row] + in[at + row] + in[at - plane] + in[at + plane]);
  }
}

// The rows are walked backwards.
// CHECK-DAG: large: @agree scout ran fast and original
// IR-LABEL: define {{.*}} @agree.facet.scout(
// IR: [[AHEAD:%.*]] = getelementptr i8, ptr %{{.*}}, i64 -768
// IR-NEXT: call void @llvm.prefetch.p0(ptr [[AHEAD]]
KERNEL uint64_t agree(int rows, int n, uint64_t a[][n], uint64_t b[][n], uint64_t c[][n], uint64_t d[][n]) {
  uint64_t sum = 0;
  EACH(j, 0, rows) {
    for (int i = n - 1; i >= 0; i--)
      sum += (a[j][i] ^ b[j][i]) + (c[j][i] & d[j][i]) + (a[rows - 1 - j][i] | b[rows - 1 - j][i]);
    sum *= 31;
  }
  return sum;
}

// Each loop has few rows, but they take turns.
// CHECK-DAG: large: @pencils scout ran fast and original
KERNEL void pencils(int rows, int n, double a[][n], double b[][n], double c[][n], double d[][n]) {
  EACH(j, 0, rows) {
    EACH(i, 0, n) a[j][i] += b[j][i] * d[j][i];
    EACH(i, 0, n) c[j][i] *= d[j][i] - b[j][i];
  }
}

// These do not: they share only the loop over time.
KERNEL void pair(int rows, int n, double a[][n], double b[][n], double c[][n], double d[][n]) {
  EACH(t, 0, n / 8) {
    EACH(j, 0, rows) EACH(i, 0, n) a[j][i] += b[j][i] * d[j][i];
    EACH(j, 0, rows) EACH(i, 0, n) c[j][i] += b[j][i] * d[j][i];
  }
}

// Two copies of a sum that may be regrouped might differ.
KERNEL void loose(int rows, int n, double a[][n], double b[][n], double c[][n], double d[][n]) {
#pragma clang fp reassociate(on)
  EACH(j, 1, rows) EACH(i, 0, n) a[j][i] = b[j][i] + c[j][i] + d[j][i] + b[j - 1][i] + c[j - 1][i] + d[j - 1][i];
}

__attribute__((annotate("facet-off")))
KERNEL void off(int rows, int n, double a[][n], double b[][n], double c[][n], double d[][n]) {
  EACH(j, 1, rows) EACH(i, 0, n) a[j][i] += b[j][i] * c[j][i] + d[j][i] + b[j - 1][i] * c[j - 1][i];
}

SETUP int main(int argc, char **argv) {
  int n = isCase(argc, argv, "large") ? 67 : 9, rows = n * n, cells = rows * n;
#define FOUR(make) (void *)make(cells), (void *)make(cells), (void *)make(cells), (void *)make(cells)
  // A long call waits for twelve of the original.
  EACH(call, 0, 7) {
    TRY(flow(n, n, rows, doubles(cells), doubles(cells), doubles(n)));
    TRY(keepBits(agree(rows, n, FOUR(doubles))));
    TRY(pencils(rows, n, FOUR(doubles)));
  }
  TRY(pair(rows, n, FOUR(doubles)));
  TRY(off(rows, n, FOUR(doubles)));
}
