// A stride or a base that only some iterations load is read at the start, if the kernel finds it readable.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 --facet-parallel | FileCheck %s
// RUN: %trace -O3 -march=native | FileCheck %s --check-prefix=USUAL

#include "Inputs/harness.h"

typedef struct {
  int width;
  int *cells;
} Image;

#define MARK(name)                                               \
  KERNEL void name(int n, const float *cost, Image *labels) {    \
    for (int x = 0; x < n; x++)                                  \
      for (int y = 0; y < n; y++)                                \
        if (cost[y * n + x] < least)                             \
          labels->cells[y * labels->width + x] = x;              \
  }

float least;

// CHECK-DAG: @some ran fast only
MARK(some)
// CHECK-DAG: @no_image ran original only
MARK(no_image)
// CHECK-DAG: @half_an_image ran original only
MARK(half_an_image)
// CHECK-DAG: @own_width ran original only
MARK(own_width)

typedef struct {
  int width, height;
  float cells[];
} Plane;

// CHECK-DAG: @filter ran fast only
// USUAL: @filter ran {{fast|both}}
KERNEL void filter(int n, int k, Plane *out, const Plane *in, const Plane *weights) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int u = 0; u < k; u++)
        for (int v = 0; v < k; v++) {
          int y = i + u - k / 2, x = j + v - k / 2;
          if (y >= 0 && y < n && x >= 0 && x < n)
            out->cells[i * out->width + j] += in->cells[y * in->width + x] * weights->cells[u * weights->width + v];
        }
}

typedef struct {
  int width, spare[7];
  int *cells;
} Padded;

// Its width is surely loaded, but lies on another page than its cells.
// CHECK-DAG: @across_pages ran fast only
KERNEL void across_pages(int n, const float *cost, Padded *labels) {
  for (int x = 0; x < n; x++)
    for (int y = 0; y < labels->width; y++)
      if (cost[y * n + x] < least)
        labels->cells[y * n + x] = x;
}

SETUP static void straddle(int n) {
  static _Alignas(4096) char pages[8192];
  Padded *labels = (Padded *)(pages + 4096 - 16);
  labels->width = n;
  least = 0;
  TRY(labels->cells = words(n * n), across_pages(n, floats(n * n), labels));
}

SETUP static Plane *plane(int n) {
  Plane *p = floats(2 + n * n);
  p->width = p->height = n;
  return p;
}

SETUP static void trial(int n, int unused, int alsoUnused) {
  Image image = {n}, *cut;
  least = 0;
  TRY(image.cells = words(n * n), some(n, floats(n * n), &image));
  least = -2;
  TRY(no_image(n, floats(n * n), NULL));
  TRY_AT(AtEnd, "cut", cut = words(2), half_an_image(n, floats(n * n), cut));
  image.cells = &image.width;
  TRY(own_width(n, floats(n * n), &image));
  TRY(filter(n, 5, plane(n), plane(n), plane(5)));
}

int main(void) {
  withSizes(trial, 7, 0, 0);
  withSizes(trial, 33, 0, 0);
  withSizes(trial, 200, 0, 0);
  straddle(200);
}
