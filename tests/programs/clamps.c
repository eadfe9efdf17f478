// Neighbours that are clamped to the grid, in the forms that LLVM gives them.
// RUN: %trace -O3 -march=native --facet-race=false --cases usual | FileCheck %s
// RUN: %force -O3 -march=native --cases edges | FileCheck %s --check-prefix=FORCED
// RUN: %facet-cc -O3 -march=x86-64-v3 -c %s -o %t.o -Rpass=facet --facet-only-func=any_grid 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %facet-cc -O3 -march=x86-64-v3 -c %s -o %t.o -Rpass=facet --facet-only-func=wide_grid 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %facet-cc -O3 -march=x86-64-v3 -g -c %s -o %t.o -Rpass=facet --facet-only-func=swapped 2>&1 | FileCheck %s --check-prefix=SWAPPED

#include "Inputs/harness.h"

static inline int clamp(int v, int least, int most) { return v < least ? least : v > most ? most : v; }

static inline __attribute__((always_inline)) void diffuse(int steps, int h, int w, float *u, float *next) {
  // REMARK: :[[#@LINE+1]]:3: remark: optimised: {{.*}}skewed loops
  for (int t = 0; t < steps; t++) {
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++)
        next[y * w + x] = 0.25f * (u[clamp(y - 1, 0, h - 1) * w + x] + u[clamp(y + 1, 0, h - 1) * w + x] +
                                   u[y * w + clamp(x - 1, 0, w - 1)] + u[y * w + clamp(x + 1, 0, w - 1)]);
    for (int at = 0; at < h * w; at++)
      u[at] = next[at];
  }
}

// The row above is a subtraction that saturates, and the peeled column's neighbour is min(w - 1, 1).
// CHECK-DAG: usual: @any_grid ran fast only
// FORCED-DAG: edges: @any_grid ran fast
KERNEL void any_grid(int steps, int h, int w, float *u, float *next) { diffuse(steps, h, w, u, next); }

// The row above is an unsigned minimum of y - 1.
// CHECK-DAG: usual: @wide_grid ran fast only
// FORCED-DAG: edges: @wide_grid ran fast
KERNEL void wide_grid(int steps, int h, int w, float *u, float *next) {
  if (h >= 3 && w >= 3)
    diffuse(steps, h, w, u, next);
}

// With the borders of two turns, this has many statements.
// CHECK-DAG: usual: @swapped ran fast only
// FORCED-DAG: edges: @swapped ran fast
KERNEL void swapped(int steps, int h, int w, float *u, float *next) {
  // SWAPPED: :[[#@LINE+1]]:3: remark: optimised: {{.*}}skewed loops{{.*}} u does not overlap next
  for (int t = 0; t < steps; t++) {
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++)
        next[y * w + x] = 0.25f * (u[MAX(y - 1, 0) * w + x] + u[MIN(y + 1, h - 1) * w + x] + u[y * w + MAX(x - 1, 0)] +
                                   u[y * w + MIN(x + 1, w - 1)]);
    float *held = u;
    u = next;
    next = held;
  }
}

// Here the first row does go round to the last, and a subtraction saturates in several rows.
// FORCED-DAG: edges: @without_sign ran fast
KERNEL void without_sign(unsigned h, unsigned w, unsigned back, const float *u, float *out) {
  for (unsigned y = 0; y < h; y++)
    for (unsigned x = 0; x < w; x++)
      out[y * w + x] = u[MIN(y - 1, h - 1) * w + x] - u[(y > back ? y - back : 0) * w + MIN(w - 1, 2)];
}

SETUP static void grids(int h, int w, int steps) {
  TRY(without_sign(h, w, steps, floats(h * w), floats(h * w)));
  TRY(any_grid(steps, h, w, floats(h * w), floats(h * w)));
  TRY(swapped(steps, h, w, floats(h * w), floats(h * w)));
  TRY(wide_grid(steps, h, w, floats(h * w), floats(h * w)));
}

int main(int argc, char **argv) {
  if (isCase(argc, argv, "usual"))
    withSizes(grids, 400, 700, 9);
  else
    withPositiveSizes(grids);
}
