// Vectors whose few components are counted at run time get a version for the likely count.
// RUN: %force -O3 -march=native --cases three,others | FileCheck %s
// RUN: %facet-cc -O3 -march=x86-64-v4 --facet-print-plan -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=PLAN

#include "Inputs/harness.h"

// CHECK-DAG: three: @attract ran fast
// PLAN: nest attract loop 1 case
// PLAN-NOT: statement {{.*}}k
// PLAN: vectorise
KERNEL void attract(int n, int dims, const double *x, double *restrict pull) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double d[3], far = 0.01;
      for (int k = 0; k < dims; k++) {
        d[k] = x[j * dims + k] - x[i * dims + k];
        far += d[k] * d[k];
      }
      double scale = 1 / (far * sqrt(far));
      for (int k = 0; k < dims; k++)
        pull[i * dims + k] += d[k] * scale;
    }
}

// The local array lives on from pair to pair, and holds what the last near pair left.
// CHECK-DAG: three: @near_pairs ran fast
KERNEL void near_pairs(int n, int dims, const float *x, float *restrict push) {
  float d[3] = {1, 2, 3};
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) {
      float far = 0;
      for (int k = 0; k < dims; k++)
        far += (x[j * dims + k] - x[i * dims + k]) * (x[j * dims + k] - x[i * dims + k]);
      if (far < 0.3f)
        for (int k = 0; k < dims; k++) {
          d[k] = 0.5f * d[k] + (x[j * dims + k] - x[i * dims + k]) / (far + 1);
          push[j * dims + k] += d[k];
        }
    }
}

// Here it is read after the nest, and so must be stored.
// CHECK-DAG: three: @moments ran fast
KERNEL double moments(int n, int dims, const double *x) {
  double sums[3] = {0, 0, 0};
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < dims; k++)
        sums[k] += x[i * dims + k] / (2 + x[j * dims + k]);
  return sums[0] + 2 * sums[1] + 3 * sums[dims - 1];
}

// CHECK-DAG: three: @potentials ran fast
// CHECK-DAG: others: @potentials ran fast
// PLAN: nest potentials loop 1 case
KERNEL void potentials(int n, int stride, const float *x, float *restrict sums) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      float a = x[j * stride] - x[i * stride], b = x[j * stride + 1] - x[i * stride + 1];
      float c = x[j * stride + 2] - x[i * stride + 2], term = 1 / sqrtf(a * a + b * b + c * c);
      sums[i] += term;
      sums[j] += term;
    }
}

SETUP static void run(int n, int dims, int unused) {
  TRY(attract(n, dims, doubles(n * dims), doubles(n * dims)));
  TRY(near_pairs(n, dims, floats(n * dims), floats(n * dims)));
  TRY(keepReal(moments(n, dims, doubles(n * dims))));
  int stride = dims == 3 ? 3 : 3 + dims;
  TRY(potentials(n, stride, floats(n * stride - stride + 3), floats(n)));
}

SETUP int main(int argc, char **argv) {
  static const int counts[] = {1, 2, 9, 64, 150};
  for (int at = 0; at < COUNT(counts); at++)
    for (int dims = 1; dims <= 3; dims++)
      if ((dims == 3) == isCase(argc, argv, "three"))
        withSizes(run, counts[at], dims, 0);
}
