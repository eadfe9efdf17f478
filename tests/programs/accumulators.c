// An accumulator blocks neither interchange nor vectorisation. None of these
// nests can gain without one of the two, so Facet takes them by default only
// if the accumulator is out of the way.
// RUN: %trace --cases large -O3 -march=native | FileCheck %s
// RUN: %force --cases small -O3 -march=native | FileCheck %s

#include "Inputs/harness.h"

// CHECK-DAG: @declared ran fast
KERNEL void declared(int n, int m, int p, double *c, const double *a,
                     const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++)
        sum += a[i * p + k] * b[k * m + j];
      c[i * m + j] = sum;
    }
}

// With restrict, LLVM keeps the cell in a register.
// CHECK-DAG: @promoted ran fast
KERNEL void promoted(int n, int m, int p, double *restrict c,
                     const double *restrict a, const double *restrict b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// The cell's old value is still needed, so the sum can't be kept there.
// CHECK-DAG: @scaled_into_cell ran fast
KERNEL void scaled_into_cell(int n, int m, int p, double alpha, double beta,
                             double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++)
        sum += a[i * p + k] * b[k * m + j];
      c[i * m + j] = alpha * sum + beta * c[i * m + j];
    }
}

// CHECK-DAG: @wider_than_cell ran fast
KERNEL void wider_than_cell(int n, int m, int p, float *c, const float *a,
                            const float *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++)
        sum += (double)a[i * p + k] * b[k * m + j];
      c[i * m + j] = (float)sum;
    }
}

// CHECK-DAG: @two_for_one_cell ran fast
KERNEL void two_for_one_cell(int n, int m, int p, double *c, const double *a,
                             const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double dot = 0, norm = 1;
      for (int k = 0; k < p; k++) {
        dot += a[i * p + k] * b[k * m + j];
        norm += b[k * m + j] * b[k * m + j];
      }
      c[i * m + j] = dot / norm;
    }
}

// CHECK-DAG: @minimum ran fast
KERNEL void minimum(int n, int m, int p, float *c, const float *a,
                    const float *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      float best = INFINITY;
      for (int k = 0; k < p; k++)
        best = MIN(a[i * p + k] + b[k * m + j], best);
      c[i * m + j] = best;
    }
}

// CHECK-DAG: @stored_if_positive ran fast
KERNEL void stored_if_positive(int n, int m, int p, double *c, const double *a,
                               const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++)
        sum += a[i * p + k] * b[k * m + j];
      if (sum > 0)
        c[i * m + j] = sum;
    }
}

SETUP static void trial(int n, int m, int p) {
  int c = n * m, a = n * p, b = p * m;
  TRY(declared(n, m, p, doubles(c), doubles(a), doubles(b)));
  TRY(promoted(n, m, p, doubles(c), doubles(a), doubles(b)));
  TRY(scaled_into_cell(n, m, p, 1.1, 0.3, doubles(c), doubles(a), doubles(b)));
  TRY(wider_than_cell(n, m, p, floats(c), floats(a), floats(b)));
  TRY(two_for_one_cell(n, m, p, doubles(c), doubles(a), doubles(b)));
  TRY(minimum(n, m, p, floats(c), floats(a), floats(b)));
  TRY(stored_if_positive(n, m, p, doubles(c), doubles(a), doubles(b)));
}

int main(int argc, char **argv) {
  if (isCase(argc, argv, "small"))
    withAllSizes(trial);
  if (isCase(argc, argv, "large"))
    withSizes(trial, 203, 277, 311);
}
