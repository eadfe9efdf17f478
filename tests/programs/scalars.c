// Scalars that live across statements, across iterations and after the nest.
// RUN: %force -O3 -march=native | FileCheck %s

#include "Inputs/harness.h"

// CHECK-DAG: @temporary ran fast
KERNEL void temporary(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      double t = a[i * n + j];
      a[i * n + j] = a[j * n + i];
      a[j * n + i] = t;
    }
}

// The cell that the scalar came from changes while the scalar is in use.
// CHECK-DAG: @outlives_its_cell ran fast
KERNEL void outlives_its_cell(int n, int m, double *a) {
  for (int j = 0; j < m; j++) {
    double first = n > 0 ? a[j] : 0;
    for (int i = 0; i < n; i++)
      a[i * m + j] = a[i * m + j] * 0.3 - first;
  }
}

// CHECK-DAG: @carried_pair ran fast
KERNEL void carried_pair(int n, int m, float *y, const float *x) {
  for (int i = 0; i < n; i++) {
    float last = 0, beforeLast = 0;
    for (int j = 0; j < m; j++) {
      float next = x[i * m + j] + 0.6f * last - 0.2f * beforeLast;
      y[i * m + j] = next;
      beforeLast = last;
      last = next;
    }
  }
}

// CHECK-DAG: @carried_across_rows ran fast
KERNEL double carried_across_rows(int n, int m, double *b, const double *a) {
  double state = 0.25;
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      b[i * m + j] = state;
      state = 0.5 * state + a[i * m + j];
    }
  return state;
}

// CHECK-DAG: @real_total ran fast
KERNEL double real_total(int n, int m, const double *a) {
  double total = 0;
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      total += a[i * m + j];
  return total;
}

// CHECK-DAG: @integer_total ran fast
KERNEL uint64_t integer_total(int n, int m, const uint32_t *a) {
  uint32_t total = 7, largest = 0;
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      total += a[i * m + j];
      largest = MAX(largest, a[i * m + j]);
    }
  return (uint64_t)total << 32 | largest;
}

// CHECK-DAG: @last_value ran fast
KERNEL double last_value(int n, int m, double *b, const double *a) {
  double last = -1;
  for (int j = 0; j < m; j++)
    for (int i = j; i < n; i++) {
      last = a[i * m + j] * 3;
      b[i * m + j] += last;
    }
  return last;
}

// CHECK-DAG: @last_match ran fast
KERNEL int last_match(int n, int m, double *b, const double *a) {
  int where = -1;
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      b[i * m + j] *= 2;
      if (a[i * m + j] > 0.9)
        where = i * m + j;
    }
  return where;
}

// CHECK-DAG: @final_counters ran fast
KERNEL int final_counters(int n, int m, double *a) {
  int i = -1, j;
  for (j = 0; j < m; j += 2)
    for (i = 1; i < n; i += 3)
      a[i * m + j] += 1;
  return 1000 * i + j;
}

SETUP static void trial(int n, int m, int p) {
  TRY(temporary(n, doubles(n * n)));
  TRY(outlives_its_cell(n, m, doubles(n * m)));
  TRY(carried_pair(n, m, floats(n * m), floats(n * m)));
  TRY(keepReal(carried_across_rows(n, m, doubles(n * m), doubles(n * m))));
  TRY(keepReal(real_total(n, m, doubles(n * m))));
  TRY(keepBits(integer_total(n, m, words(n * m))));
  TRY(keepReal(last_value(n, m, doubles(n * m), doubles(n * m))));
  TRY(keepBits(last_match(n, m, doubles(n * m), doubles(n * m))));
  TRY(keepBits(final_counters(n, m, doubles(n * m))));
}

int main(void) { withAllSizes(trial); }
