// Arrays that only hand values from one loop to the next.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 --facet-parallel --facet-max-x86-level=1 | FileCheck %s
// RUN: %facet-cc -O2 -c %s -o %t.o --facet-process-unprofitable --facet-max-x86-level=1 --facet-print-plan 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PLAN

#include "Inputs/harness.h"

#define BLUR(first)                                                                                                    \
  for (int y = first; y < h; y++)                                                                                      \
    for (int x = 1; x < w - 1; x++)                                                                                    \
      t[y * w + x] = in[y * w + x - 1] + in[y * w + x] * 0.5f + in[y * w + x + 1];                                     \
  for (int y = 1; y < h - 1; y++)                                                                                      \
    for (int x = 1; x < w - 1; x++)                                                                                    \
      out[y * w + x] = t[(y - 1) * w + x] - t[y * w + x] + t[(y + 1) * w + x];

// PLAN-LABEL: plan for ring
// PLAN: stage ring of
// CHECK-DAG: @ring ran fast only
KERNEL void ring(int h, int w, const float *in, float *out) {
  float *t = malloc(sizeof *t * h * w);
  BLUR(0)
  free(t);
}

// PLAN-LABEL: plan for read_afterwards
// PLAN-NOT: stage ring
// CHECK-DAG: @read_afterwards ran fast only
KERNEL float read_afterwards(int h, int w, const float *in, float *out) {
  float *t = malloc(sizeof *t * h * w);
  BLUR(0)
  float early = t[w + 1];
  free(t);
  return early;
}

// PLAN-LABEL: plan for zero_border
// PLAN-NOT: stage ring
// CHECK-DAG: @zero_border ran fast only
KERNEL void zero_border(int h, int w, const float *in, float *out) {
  float *t = calloc(h * w, sizeof *t);
  BLUR(1)
  free(t);
}

static float *volatile seen;

// PLAN-LABEL: plan for handed_out
// PLAN-NOT: stage ring
// CHECK-DAG: @handed_out ran fast only
KERNEL void handed_out(int h, int w, const float *in, float *out) {
  float *t = seen = malloc(sizeof *t * h * w);
  BLUR(0)
}

// PLAN-LABEL: plan for kept_as_offset
// PLAN-NOT: stage ring
// CHECK-DAG: @kept_as_offset ran fast only
KERNEL uintptr_t kept_as_offset(int h, int w, const float *in, float *out, const void *anchor) {
  float *t = malloc(sizeof *t * h * w);
  BLUR(0)
  return (uintptr_t)t - (uintptr_t)anchor;
}

// Each sweep gets its own rows of work, and the caller sees what the last of each left.
// PLAN-LABEL: plan for both_ways
// PLAN-COUNT-2: buffer {{.*}}[{{[0-9]+}}]
// CHECK-DAG: @both_ways ran fast only
KERNEL void both_ways(int steps, int h, int w, double u[h][w], double *work) {
  for (int step = 0; step < steps; step++) {
    for (int x = 0; x < w; x++) {
      for (int y = 0; y < h; y++)
        work[y] = u[y][x] * 0.5;
      for (int y = 1; y < h; y++)
        u[y][x] = u[y - 1][x] * 0.25 + work[h - y];
    }
    for (int y = 0; y < h; y++) {
      for (int x = 0; x < w; x++)
        work[x] = u[y][x] * 0.75;
      for (int x = 1; x < w; x++)
        u[y][x] = u[y][x - 1] * 0.25 - work[w - x];
    }
  }
}

// The first cell of each column's work is set apart from the rest. All columns' would pass the limit on scratch.
// CHECK-DAG: @many_columns ran fast only
KERNEL void many_columns(int count, int n, double u[count][n]) {
  double work[n];
  for (int c = 0; c < count; c++) {
    work[0] = 1;
    for (int i = 1; i < n; i++)
      work[i] = work[i - 1] * 0.5 + u[c][i];
    for (int i = n - 2; i >= 0; i--)
      u[c][i] = work[i] - u[c][i + 1] * 0.5;
  }
}

// CHECK-DAG: @limiter ran fast only
KERNEL void limiter(int h, int w, double *restrict flux, const double *a, double *restrict slope) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w - 1; x++) {
      flux[y * w + x] = a[y * w + x + 1] - a[y * w + x];
      slope[y * w + x] = a[y * w + x] * 2;
      if (flux[y * w + x] * a[y * w + x] > 0)
        flux[y * w + x] = 0;
    }
}

SETUP static void trial(int h, int w, int steps) {
  TRY(ring(h, w, floats(h * w), floats(h * w)));
  TRY(keepReal(read_afterwards(h, w, floats(h * w), floats(h * w))));
  TRY(zero_border(h, w, floats(h * w), floats(h * w)));
  TRY(handed_out(h, w, floats(h * w), floats(h * w)), keepCells(F32, seen + 1, w - 2), free(seen));
  TRY(seen = (float *)((uintptr_t)blocks + kept_as_offset(h, w, floats(h * w), floats(h * w), blocks)),
      keepCells(F32, seen + 1, w - 2), free(seen));
  TRY(both_ways(steps, h, w, doubles(h * w), doubles(MAX(h, w))));
  TRY(many_columns(h, w, doubles(h * w)));
  TRY(limiter(h, w, doubles(h * w), doubles(h * w), doubles(h * w)));
}

int main(void) {
  withSizes(trial, 3, 3, 1);
  withSizes(trial, 17, 40, 2);
  withSizes(trial, 150, 33, 3);
  TRY(many_columns(3, 200, doubles(600)));
}
