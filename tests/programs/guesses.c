// Numbers that are known only at run time, but are nearly always 1 or 2; and subscripts that are data, but not wild.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 --facet-parallel --facet-max-x86-level=1 | FileCheck %s
// RUN: %facet-cc -O3 -march=x86-64-v3 -g -c %s -o %t.o --facet-print-plan 2>&1 | FileCheck %s --check-prefix=PLAN
// The plans for all cases of a nest read back.
// RUN: %facet report %s --plans -o %t.plan -- -O3 -march=native
// RUN: %force -O3 -march=native --facet-plan=%t.plan | FileCheck %s

#include "Inputs/harness.h"

// Strides of 1 and 2 get versions of their own, and the general one takes the rest.
// PLAN: nest pool loop 1 case 9
// PLAN: nest pool loop 1 case 13
// CHECK-DAG: @pool ran fast only
KERNEL void pool(int planes, int h, int w, int rows, int columns, int side, int stride, int dilation, int pad,
                 const float *in, float *out) {
  for (int c = 0; c < planes; c++)
    for (int y = 0; y < rows; y++)
      for (int x = 0; x < columns; x++) {
        float sum = 0;
        for (int a = 0; a < side; a++)
          for (int b = 0; b < side; b++) {
            int v = y * stride - pad + a * dilation, u = x * stride - pad + b * dilation;
            if (v >= 0 && v < h && u >= 0 && u < w)
              sum += in[(c * h + v) * w + u];
          }
        out[(c * rows + y) * columns + x] = sum;
      }
}

// PLAN: nest depthwise loop 1 case 5
// CHECK-DAG: @depthwise ran fast only
KERNEL void depthwise(int h, int w, int channels, int multiplier, int side, const float *in, const float *filter,
                      float *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int c = 0; c < channels; c++)
        for (int m = 0; m < multiplier; m++) {
          float sum = 0;
          for (int a = 0; a < side; a++)
            for (int b = 0; b < side; b++)
              sum += in[((y + a) * (w + side) + x + b) * channels + c] *
                     filter[((a * side + b) * channels + c) * multiplier + m];
          out[((y * w + x) * channels + c) * multiplier + m] = sum;
        }
}

// The vectors load the cells between their own, but none past the last.
// CHECK-DAG: @every_nth ran fast only
KERNEL void every_nth(int h, int w, int pitch, const float *a, const uint8_t *b, const float *c, float *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      out[y * w + x] = a[y * pitch + 2 * x] * b[y * pitch + 3 * x] + c[y * pitch + 4 * x];
}

// PLAN: plan for neighbours
// CHECK-DAG: @neighbours ran fast only
KERNEL void neighbours(int h, int w, const int *up, const int *left, const uint8_t *right, const float *u, float *v) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      v[y * w + x] = u[y * w + x] * 0.5f + u[up[y] * w + x] + u[y * w + left[x]] + u[up[y] * w + right[x]];
}

// The guard knows that the nearest centre is one of the centres.
// PLAN: plan for cluster
// PLAN: stores sums
// CHECK-DAG: @cluster ran fast only
KERNEL void cluster(int n, int d, int k, const float *points, const float *centres, float *sums) {
  __builtin_assume(d > 0 && k > 0);
  for (int i = 0; i < n; i++) {
    int nearest = 0;
    float least = INFINITY;
    for (int j = 0; j < k; j++) {
      float square = 0;
      for (int f = 0; f < d; f++)
        square += (points[i * d + f] - centres[j * d + f]) * (points[i * d + f] - centres[j * d + f]);
      if (square < least)
        least = square, nearest = j;
    }
    for (int f = 0; f < d; f++)
      sums[nearest * d + f] += points[i * d + f];
  }
}

SETUP static void runPool(int h, int w, int stride, int dilation) {
  int rows = (h - 1) / stride + 1, columns = (w - 1) / stride + 1;
  pool(2, h, w, rows, columns, 3, stride, dilation, dilation, floats(2 * h * w), floats(2 * rows * columns));
}

// Periodic, or scattered. The table of bytes wraps from 255 to 0 within a vector.
SETUP static void runNeighbours(int h, int w, int step) {
  int *up = words(h), *left = words(w);
  uint8_t *right = bytes(w);
  for (int y = 0; y < h; y++)
    up[y] = (y + h - 1) % h;
  for (int x = 0; x < w; x++)
    left[x] = (x * step + w - 1) % w, right[x] = (x + 3) % MIN(w, 256);
  neighbours(h, w, up, left, right, floats(h * w), floats(h * w));
}

SETUP static void trial(int h, int w, int step) {
  TRY(runPool(h, w, step, 1));
  TRY(runPool(h, w, step, 2));
  TRY(depthwise(3, h, w, step, 2, floats(5 * (h + 2) * w), floats(4 * w * step), floats(3 * h * w * step)));
  int last = (h - 1) * 4 * w;
  TRY(every_nth(h, w, 4 * w, floats(last + 2 * w - 1), bytes(last + 3 * w - 2), floats(last + 4 * w - 3), floats(h * w)));
  TRY(runNeighbours(h, w, step));
  TRY(cluster(w, h, 5 * step, floats(w * h), floats(5 * step * h), floats(5 * step * h)));
}

int main(void) {
  for (int step = 1; step <= 3; step++) {
    withSizes(trial, 2, 3, step);
    withSizes(trial, 9, 64, step);
    withSizes(trial, 20, 301, step);
  }
}
