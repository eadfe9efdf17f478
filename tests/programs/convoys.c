// Nests that follow each other take turns. tests/random/sweeps tries many more.
// RUN: %trace -O3 -march=native --facet-prefer-convoys --cases small \
// RUN:   | FileCheck %s --implicit-check-not="@{{scaling|rounding|weighing}} convoy"
// RUN: %trace -O2 -g --facet-prefer-convoys --facet-function-budget=0 --cases small | FileCheck %s
// RUN: %trace -O3 -march=native --facet-target-2nd-cache-level-size=65536 --cases large,tiny \
// RUN:   | FileCheck %s --check-prefix=SIZES
// RUN: %trace -O3 --facet-convoys=false --facet-prefer-convoys --cases small | not grep convoy
// RUN: %facet-cc -O3 -march=x86-64-v3 -Rpass=facet -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=SAID

#include "Inputs/harness.h"

#define EACH(i, first, n) for (int i = first; i < n; i++)
#define BOX(edge) EACH(k, edge, p - edge) EACH(j, edge, n - edge) EACH(i, edge, m - edge)
#define AT(k, j, i) (((long)(k) * n + (j)) * m + (i))

// A flag, a fill and a store lie between the sweeps. The arrays may be one.
// CHECK-DAG: @advect convoy ran fast only
// SIZES-DAG: large: @advect convoy ran fast only
// SIZES-DAG: tiny: @advect convoy ran original only
KERNEL void advect(int n, int m, int p, int wet, double *q, double *flux, double *slope) {
  // SAID: convoys.c:[[@LINE+1]]:{{.*}} interleaved it with the nests that follow
  BOX(1) flux[AT(k, j, i)] = q[AT(k + 1, j, i)] - q[AT(k, j - 1, i)];
  memset(flux, 0, sizeof(double) * n * m);
  if (wet)
    BOX(1) slope[AT(k, j, i)] = flux[AT(k, j, i)] * flux[AT(k - 1, j + 1, i)];
  slope[1] = 3;
  // SAID: convoys.c:[[@LINE+1]]:{{.*}} interleaved it with the nests from line [[@LINE-5]] on
  BOX(1) q[AT(k, j, i)] += slope[AT(k + 1, j, i - 1)] - flux[AT(k, j, i)];
}

// The length of a row is no window's stride, to be guessed as 1.
// CHECK-DAG: @running convoy ran fast only
KERNEL void running(int n, int m, int p, double *a, double *b) {
  long plane = (long)n * m;
#define ROWS EACH(k, 0, p) EACH(j, 0, n) for (long at = k * plane + j * m + 1; at < k * plane + (j + 1) * m - 1; at++)
  // SAID: convoys.c:[[@LINE+1]]:{{.*}} optimised: interleaved it with the nests that follow
  ROWS a[at] = b[at] + b[at + 1];
  if (a != b)
    ROWS b[at] += a[at] * a[at - 1];
}

// The sum goes on from turn to turn, also in the middle of a plane.
// CHECK-DAG: @summing convoy ran fast only
KERNEL double summing(int n, int m, int p, double *a, double *b) {
  double sum = 0;
  BOX(0) sum += a[AT(k, j, i)];
  BOX(0) a[AT(k, j, i)] = b[AT(k, j, i)];
  return sum;
}

// The second nest needs the whole sum.
KERNEL void scaling(int n, int m, int p, double *a) {
  double sum = 0;
  BOX(0) sum += a[AT(k, j, i)];
  int isPositive = sum > 0;
  BOX(0) a[AT(k, j, i)] += isPositive;
}

// Each plane's factor is loaded before its rows overwrite it.
// CHECK-DAG: @factoring convoy ran fast only
KERNEL void factoring(int n, int m, int p, double *a, double *b) {
  BOX(0) b[AT(k, j, i)] += a[AT(k, j, i)];
  EACH(k, 0, p) {
    double factor = a[AT(k, 0, 0)];
    EACH(j, 0, n) EACH(i, 0, m) a[AT(k, j, i)] = b[AT(k, j, i)] * factor;
  }
}

// The first nest writes the pointer that the second follows.
// CHECK-DAG: @linking convoy ran original only
KERNEL void linking(int n, int m, int **to, int *target, int *a) {
  EACH(j, 0, n) EACH(i, 0, m) {
    to[j * m + i] = target;
    a[j * m + i] = i;
  }
  int step = *to[n * m - 1];
  EACH(j, 0, n) EACH(i, 0, m) a[j * m + i] += step;
}

// errno is that of the last failure in the source's order.
// CHECK-DAG: @failing convoy ran fast only
KERNEL void failing(int n, int m, double *a, double *b) {
  EACH(j, 0, n) EACH(i, 0, m) b[j * m + i] = log(j == n - 1 ? a[j * m + i] * 0 : 2);
  EACH(j, 0, n) EACH(i, 0, m) a[j * m + i] = sqrt(j == 0 ? -1 - a[j * m + i] * a[j * m + i] : fabs(b[j * m + i]));
}

// Only the source's own code can tell whether it fuses the product.
KERNEL void rounding(int n, int m, int p, double step, double *a, double *b) {
  BOX(0) a[AT(k, j, i)] += k;
  if (step * 10 - 1 > 1e-20)
    BOX(0) b[AT(k, j, i)] += a[AT(k, j, i)];
}

__attribute__((const, noinline)) static double series(int terms) {
  double sum = 0;
  EACH(i, 1, terms) sum += 1. / i;
  return sum;
}

// The call would be made in each pass.
KERNEL void weighing(int n, int m, int p, double *a, double *b) {
  BOX(0) a[AT(k, j, i)] += k;
  double weight = series(p);
  BOX(0) b[AT(k, j, i)] += a[AT(k, j, i)] * weight;
}

// The address of the cells is loaded only behind a test.
KERNEL void probing(int n, int m, int shift, double **from, double *a, double *b) {
  EACH(j, 0, n) EACH(i, 0, m) a[j * m + i] += i + shift < m ? (*from)[j * m + i + shift] : 1;
  EACH(j, 0, n) EACH(i, 0, m) b[j * m + i] = a[j * m + i];
}

SETUP static void sweep(int n, int m, int p) {
  int cells = n * m * p;
  for (int wet = 0; wet < 2; wet++)
    TRY(advect(n, m, p, wet, doubles(cells), doubles(cells), doubles(cells)));
  double *all = NULL;
  TRY(all = doubles(cells), advect(n, m, p, 1, all, all, doubles(cells)));
  TRY(all = doubles(cells + m), advect(n, m, p, 1, all, all + m, doubles(cells)));
}

SETUP static void trial(int n, int m, int p) {
  int cells = n * m * p;
  sweep(n, m, p);
  TRY(keepReal(summing(n, m, p, doubles(cells), doubles(cells))));
  TRY(running(n, m, p, doubles(cells), doubles(cells)));
  TRY(scaling(n, m, p, doubles(cells)));
  TRY(factoring(n, m, p, doubles(cells), doubles(cells)));
  TRY(rounding(n, m, p, 0.1, doubles(cells), doubles(cells)));
  TRY(weighing(n, m, p, doubles(cells), doubles(cells)));
  double *from = NULL;
  TRY(from = doubles(n * m), probing(n, m, 2, &from, doubles(n * m), doubles(n * m)));
  int **to = NULL;
  TRY(to = calloc(n * m, sizeof *to), linking(n, m, to, words(1), words(n * m)), free(to));
  TRY(failing(n, m, doubles(n * m), doubles(n * m)));
}

int main(int argc, char **argv) {
  if (isCase(argc, argv, "large")) {
    withSizes(sweep, 150, 170, 50);
    withSizes(sweep, 60, 70, 301);
  } else if (isCase(argc, argv, "tiny")) {
    withSizes(sweep, 8, 9, 7);
  } else {
    for (int p = 3; p < 9; p++)
      withSizes(trial, 3 + p % 5, 4 + 7 * (p % 3), p);
  }
}
