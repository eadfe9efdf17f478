// Work that feeds a chain, or that a chain feeds, runs in vectors beside it.
// RUN: %force -O3 -march=native --cases usual | FileCheck %s
// RUN: %force -O3 -march=native --cases zeros | FileCheck %s --check-prefix=ZEROS
// RUN: %facet-cc -O3 -march=x86-64-v4 -Rpass=facet -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=REMARK

#include "Inputs/harness.h"

// REMARK: :[[#@LINE+3]]:3: remark: optimised: {{.*}}vectorised
KERNEL double potential(int n, const double *x, const double *y, const double *q) {
  double energy = 0;
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) {
      double dx = x[i] - x[j], dy = y[i] - y[j];
      energy += q[i] * q[j] / sqrt(dx * dx + dy * dy);
    }
  return energy;
}
// CHECK-DAG: @potential ran fast

// REMARK: :[[#@LINE+3]]:3: remark: optimised: {{.*}}vectorised
KERNEL double midpoints(int n, double width) {
  double area = 0;
  for (int i = 0; i < n; i++) {
    double x = (i + 0.5) * width;
    area += 4 / (1 + x * x);
  }
  return area;
}
// CHECK-DAG: @midpoints ran fast

// Several sums, of which one has a costly term and one a condition.
KERNEL void totals(int n, int m, const float a[n][m], const float b[n][m], float *restrict out) {
  float plain = 0, ratios = 0, some = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      plain += a[i][j];
      ratios += a[i][j] * a[i][j] / (b[i][j] + 2);
      if (a[i][j] * b[i][j] + a[i][j] > b[i][j] * b[i][j])
        some -= 1 / (a[i][j] + 3);
    }
  out[0] = plain, out[1] = ratios, out[2] = some;
}
// CHECK-DAG: @totals ran fast

// The division waits for the sum, so it stays in the chain.
KERNEL double damped(int n, int m, const double a[n][m]) {
  double level = 1;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      level += a[i][j] / (a[i][j] * a[i][j] + 1) / (1 + level * level);
  return level;
}
// CHECK-DAG: @damped ran fast

// Both coordinates are sums of their steps, with the rounding that goes with it.
// REMARK: :[[#@LINE+3]]:3: remark: optimised: {{.*}}vectorised
KERNEL void sampled(int n, int m, float step, float out[n][m]) {
  float y = -1;
  for (int i = 0; i < n; i++, y += step) {
    float x = -1;
    for (int j = 0; j < m; j++, x += step)
      out[i][j] = (x * x - y * y) / sqrtf(x * x + y * y + 1);
  }
}
// CHECK-DAG: @sampled ran fast

// The state is used both before and after its step, and after the nest.
KERNEL unsigned noisy(int n, int m, unsigned seed, float out[restrict n][m], float *restrict other) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      out[i][j] = out[i][j] / (1.0f + (seed >> 20));
      seed = seed * 1664525 + 1013904223;
      other[i * m + j] = sqrtf(seed >> 8);
    }
  return seed;
}
// CHECK-DAG: @noisy ran fast

// REMARK: :[[#@LINE+3]]:3: remark: optimised: {{.*}}computed exp in vectors
KERNEL double absorbed(int n, const double *restrict density, double *restrict light) {
  double depth = 0;
  for (int i = 0; i < n; i++) {
    depth += density[i] * density[i] * 0.001;
    light[i] *= exp(-depth);
  }
  return depth;
}
// CHECK-DAG: @absorbed ran fast

// Neighbouring particles fall into the same cells.
// REMARK: :[[#@LINE+2]]:3: remark: optimised: {{.*}}vectorised
KERNEL void deposit(int n, const double *x, const double *v, double *restrict current) {
  for (int p = 0; p < n; p++) {
    double place = (x[p] + 1) / 0.3;
    int cell = (int)place;
    current[cell] += (1 - (place - cell)) * v[p] / sqrt(1 + v[p] * v[p]);
    current[cell + 1] += (place - cell) * v[p];
  }
}
// CHECK-DAG: @deposit ran fast

// Which zero fmin gives is up to LLVM, so the original has the last word on one.
// REMARK: :[[#@LINE+3]]:3: remark: optimised: {{.*}}vectorised
KERNEL double least_step(int n, int m, const double u[n][m], const double c[n][m]) {
  double step = 1e30;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      step = fmin(step, u[i][j] / sqrt(c[i][j] + 1));
  return step;
}
// CHECK-DAG: @least_step ran fast
// ZEROS: zeros: @least_step ran original only

SETUP static void runZeros(int n, int m) {
  double *u = doubles(n * m);
  for (int at = 0; at < n * m; at++)
    u[at] = at % 3 ? 0.0 : -0.0;
  keepReal(least_step(n, m, (void *)u, doubles(n * m)));
}

SETUP static void run(int n, int m, int p) {
  TRY(keepReal(potential(3 * m + p, doubles(3 * m + p), doubles(3 * m + p), doubles(3 * m + p))));
  TRY(keepReal(midpoints(n * m, 0.01)));
  TRY(totals(n, 3 * m, floats(3 * n * m), floats(3 * n * m), floats(3)));
  TRY(keepReal(damped(n, 3 * m, doubles(3 * n * m))));
  TRY(sampled(n, 3 * m, 0.013f, floats(3 * n * m)));
  TRY(keepBits(noisy(n, 3 * m, p, floats(3 * n * m), floats(3 * n * m))));
  TRY(keepReal(absorbed(n * m, doubles(n * m), doubles(n * m))));
  TRY(deposit(n * m, doubles(n * m), doubles(n * m), doubles(8)));
  TRY(keepReal(least_step(n, 3 * m, doubles(3 * n * m), doubles(3 * n * m))));
}

SETUP int main(int argc, char **argv) {
  if (isCase(argc, argv, "zeros"))
    TRY(runZeros(9, 50));
  else
    withAllSizes(run);
}
