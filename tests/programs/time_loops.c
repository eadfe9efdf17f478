// Time loops with the statements that real ones have beside their sweeps.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 --facet-parallel --facet-max-x86-level=1 --facet-tile-sizes=3,5,16 | FileCheck %s
// RUN: %facet-cc -O2 -c %s -o %t.o --facet-max-x86-level=1 --facet-print-plan 2>&1 | FileCheck %s --check-prefix=PLAN

#include "Inputs/harness.h"

// PLAN-LABEL: plan for probed
// PLAN: skew
// CHECK-DAG: @probed ran fast only
KERNEL void probed(int steps, int n, double *u, double *next, double *probe) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      next[i] = u[i] + 0.25 * (u[i - 1] - u[i + 1]);
    next[0] = 1;
    next[n - 1] = next[n - 2];
    for (int i = 0; i < n; i++)
      u[i] = next[i];
    probe[t] = u[n / 2];
  }
}

// PLAN-LABEL: plan for mirrored
// PLAN-COUNT-2: skew
// CHECK-DAG: @mirrored ran fast only
KERNEL void mirrored(int steps, int h, int w, double u[h + 2][w + 2], double v[h + 2][w + 2]) {
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y <= h; y++)
      u[y][0] = u[y][1], u[y][w + 1] = u[y][w];
    for (int x = 1; x <= w; x++)
      u[0][x] = u[1][x], u[h + 1][x] = u[h][x];
    for (int y = 1; y <= h; y++)
      for (int x = 1; x <= w; x++)
        v[y][x] = 0.25 * (u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1]);
    for (int y = 1; y <= h; y++)
      for (int x = 1; x <= w; x++)
        u[y][x] = v[y][x];
  }
}

// The rows wrap round, so they stay whole. The bounds are unsigned, and LLVM clamps them.
// PLAN-LABEL: plan for channel
// PLAN: skew
// CHECK-DAG: @channel ran fast only
KERNEL void channel(int steps, size_t h, size_t w, double *u, double *v) {
#define AT(y, x) [(y) * (w + 2) + (x)]
  for (int t = 0; t < steps; t++) {
    for (size_t y = 1; y <= h; y++)
      u AT(y, 0) = u AT(y, w), u AT(y, w + 1) = u AT(y, 1);
    for (size_t y = 1; y <= h; y++)
      for (size_t x = 1; x <= w; x++)
        v AT(y, x) = 0.25 * (u AT(y - 1, x) + u AT(y + 1, x) + u AT(y, x - 1) + u AT(y, x + 1));
    double *old = u;
    u = v, v = old;
  }
}

typedef struct {
  int h, w;
  float *e, *b;
} Fields;

// Each sweep loads the fields again, behind its own tests for empty loops.
// CHECK-DAG: @in_a_struct ran fast only
KERNEL void in_a_struct(int steps, const Fields *f) {
  for (int t = 0; t < steps; t++) {
    for (int y = 0; y < f->h - 1; y++)
      for (int x = 0; x < f->w - 1; x++)
        f->b[y * f->w + x] += 0.5f * (f->e[(y + 1) * f->w + x] - f->e[y * f->w + x + 1]);
    for (int y = 1; y < f->h - 1; y++)
      for (int x = 1; x < f->w - 1; x++)
        f->e[y * f->w + x] -= 0.5f * (f->b[(y - 1) * f->w + x] - f->b[y * f->w + x - 1]);
  }
}

// Two divisions in one address.
// CHECK-DAG: @enlarged ran fast only
KERNEL void enlarged(size_t h, size_t w, const float *small, float *large) {
  size_t half = (w + 1) / 2, rows = (h + 1) / 2;
  for (size_t y = 0; y < h; y++)
    for (size_t x = 0; x < w; x++)
      large[y * w + x] = small[y / 2 * half + x / 2] + small[MIN((y + 1) / 2, rows - 1) * half + MIN((x + 1) / 2, half - 1)];
}

SETUP static void trial(int steps, int h, int w) {
  int padded = (h + 2) * (w + 2);
  TRY(probed(steps, h * w, doubles(h * w), doubles(h * w), doubles(steps)));
  TRY(mirrored(steps, h, w, doubles(padded), doubles(padded)));
  TRY(channel(steps, h, w, doubles(padded), doubles(padded)));
  TRY(in_a_struct(steps, &(Fields){h, w, floats(h * w), floats(h * w)}));
  TRY(enlarged(h, w, floats((h + 1) / 2 * ((w + 1) / 2)), floats(h * w)));
}

int main(void) {
  withSizes(trial, 2, 3, 3);
  withSizes(trial, 7, 19, 40);
  withSizes(trial, 70, 45, 300);
}
