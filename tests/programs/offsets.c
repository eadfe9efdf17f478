// Parts of one array that numbers pick at run time. They may lie apart, coincide or overlap.
// DEFINE: %{cases} = --cases apart,same,overlapping
// RUN: %force -O3 -march=native %{cases} | FileCheck %s
// RUN: %force -O2 --facet-parallel --facet-max-x86-level=1 %{cases} | FileCheck %s
// RUN: %if sse2 %{ %facet-cc -O3 -march=x86-64-v3 -c %s -o %t.o -Rpass=facet 2>&1 | FileCheck %s --check-prefix=GAINS %}
// The plans for both cases read back.
// RUN: %facet report %s --plans -o %t.plan -- -O3 -march=native
// RUN: %trace -O3 -march=native --facet-plan=%t.plan --cases apart | FileCheck %s --check-prefix=EDITED

#include "Inputs/harness.h"

#define EACH(i, from, to) for (int i = from; i < to; i++)

// Each shape of overlap goes to the version for the whole array.
// CHECK-DAG: apart: @leapfrog ran fast only
// CHECK-DAG: same: @leapfrog ran fast only
// CHECK-DAG: overlapping: @leapfrog ran fast only
// GAINS-DAG: :[[@LINE+2]]:3: remark: optimised: interchanged
KERNEL void leapfrog(int n, double u[][n][n], int next, int now, int last) {
  EACH(j, 1, n - 1) EACH(i, 1, n - 1)
    u[next][i][j] = 2 * u[now][i][j] - u[last][i][j] + 0.1 * (u[now][i - 1][j] + u[now][i][j + 1]);
}

// CHECK-DAG: apart: @work_space ran fast only
// EDITED-DAG: apart: @work_space ran fast
// GAINS-DAG: :[[@LINE+2]]:3: remark: optimised: {{.*}}packed
KERNEL void work_space(int n, double *w, int a, int b, int c) {
  EACH(i, 0, n) EACH(j, 0, n) {
    double s = 0;
    EACH(k, 0, n) s += w[a + i * n + k] * w[b + k * n + j];
    w[c + i * n + j] = s;
  }
}

// CHECK-DAG: apart: @tile ran fast only
// GAINS-DAG: :[[@LINE+2]]:3: remark: optimised: {{.*}}packed
KERNEL void tile(int n, double *a, int row, int column, int first, int side) {
  EACH(i, row, row + side) EACH(j, column, column + side) EACH(k, first, first + side)
    a[i * n + j] -= a[i * n + k] * a[k * n + j];
}

// CHECK-DAG: apart: @tile_of_rows ran fast only
// GAINS-DAG: :[[@LINE+2]]:3: remark: optimised: {{.*}}packed
KERNEL void tile_of_rows(double **a, int row, int column, int first, int side) {
  EACH(i, row, row + side) EACH(j, column, column + side) EACH(k, first, first + side)
    a[i][j] -= a[i][k] * a[k][j];
}

// The tests of the edges narrow what the guard compares, counted from the start of the part.
// CHECK-DAG: apart: @padded ran fast
KERNEL void padded(int n, int stride, int pad, double *w, int from, int to) {
  EACH(y, 0, n) EACH(x, 0, n) {
    double s = 0;
    for (int k = 0; k < pad + 2; k++)
      if (y * stride + k - pad >= 0 && y * stride + k - pad < n)
        s += w[from + (y * stride + k - pad) * n + x];
    w[to + y * n + x] = s;
  }
}

// The same for a member of a structure.
typedef struct {
  double before[4096], in[4096];
} Layer;

// CHECK-DAG: apart: @padded_member ran fast
// CHECK-DAG: same: @padded_member ran original only
KERNEL void padded_member(int n, int stride, int pad, const Layer *l, double *out) {
  EACH(y, 0, n) EACH(x, 0, n) {
    double s = l->before[x];
    for (int k = 0; k < pad + 2; k++)
      if (y * stride + k - pad >= 0 && y * stride + k - pad < n)
        s += l->in[(y * stride + k - pad) * 64 + x];
    out[y * 64 + x] = s;
  }
}

static int isApart, isSame;

SETUP static void onRows(int side, int row, int column) {
  double *rows[3 * side], *cells = doubles(9 * side * side);
  EACH(i, 0, 3 * side) rows[i] = cells + 3 * side * i;
  tile_of_rows(rows, row, column, 0, side);
}

SETUP static void onMember(int n) {
  Layer *l = doubles(2 * 4096);
  padded_member(n, 1, 1, l, isApart ? doubles(4096) : l->in);
}

SETUP static void trial(int n, int unused, int alsoUnused) {
  int plane = n * n, shift = isApart ? n : isSame ? 0 : n - 1;
  TRY(leapfrog(n, doubles(3 * plane), isApart ? 1 : isSame ? 0 : 2, 2, 0));
  TRY(work_space(n, doubles(3 * plane), 2 * plane, 0, isApart ? plane : isSame ? 0 : plane - 1));
  TRY(tile(3 * n, doubles(9 * plane), 2 * n, shift, 0, n));
  TRY(onRows(n, shift, 2 * n));
  TRY(padded(n, 1, 1, doubles(4 * plane), 2 * plane, 2 * plane + shift * n));
  TRY(onMember(n));
}

int main(int argc, char **argv) {
  isApart = isCase(argc, argv, "apart");
  isSame = isCase(argc, argv, "same");
  withSizes(trial, 3, 0, 0);
  withSizes(trial, 17, 0, 0);
  withSizes(trial, 64, 0, 0);
}
