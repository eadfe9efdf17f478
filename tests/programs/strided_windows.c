// Windows that move by a run-time stride, and that no test keeps within the grid.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 -march=x86-64-v3 | FileCheck %s
// RUN: %facet-cc -O3 -march=x86-64-v4 -c %s -o %t.o --facet-print-plan 2>&1 | FileCheck %s --check-prefix=PLAN
// RUN: %facet-cc -O3 -march=x86-64-v4 -c %s -o %t.o -Rpass=facet -Rpass-missed=facet 2>&1 | FileCheck %s --check-prefix=REMARK

#include "Inputs/harness.h"

// With unit steps, the sums run along the rows of the result, and narrow results have a tile of their own.
// PLAN-LABEL: plan for added_on
// PLAN: [i0 + i2][i1 + i3]
// PLAN: nest added_on loop 1 case
// PLAN: version
// PLAN: vectorise j by 1 x 16
// PLAN: [2*i0 + i2][2*i1 + i3]
// CHECK-DAG: @added_on ran fast only
KERNEL void added_on(size_t h, size_t w, size_t kh, size_t kw, size_t pitch, size_t down, size_t across, size_t gap,
                     float *out, const float *in, const float *weights) {
  for (size_t y = 0; y < h; y++)
    for (size_t x = 0; x < w; x++) {
      float sum = 0;
      for (size_t j = 0; j < kh; j++)
        for (size_t i = 0; i < kw; i++)
          sum += weights[j * kw + i] * in[(y * down + j * gap) * pitch + x * across + i * gap];
      out[y * w + x] += sum;
    }
}

// The rows of the result overlap unless the stride is known.
// PLAN-LABEL: plan for spread_out
// PLAN: [i0 + i2][i1 + i3] = f(
// CHECK-DAG: @spread_out ran fast
KERNEL void spread_out(int h, int w, int k, int pitch, int stride, float *out, const float *in, const float *weights) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int j = 0; j < k; j++)
        for (int i = 0; i < k; i++)
          out[(y * stride + j) * pitch + x * stride + i] += weights[j * k + i] * in[y * w + x];
}

// Strides of 1 and 2 have versions; at 3 the original runs.
// CHECK-DAG: @clipped ran fast and original
KERNEL void clipped(int h, int w, int rows, int columns, int k, int stride, int pad, float *out, const float *in) {
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < columns; x++) {
      int top = y * stride - pad, left = x * stride - pad, bottom = MIN(top + k, h), right = MIN(left + k, w);
      float most = -1;
      for (int j = MAX(top, 0); j < bottom; j++)
        for (int i = MAX(left, 0); i < right; i++)
          if (in[j * w + i] > most)
            most = in[j * w + i];
      out[y * columns + x] = most;
    }
}

// A test of size for each window would cost more than the window.
KERNEL void reported(int h, int w, int k, const float *in) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float most = -1;
      // REMARK: :[[@LINE+1]]:{{.*}} too little work
      for (int j = 0; j < k; j++)
        for (int i = 0; i < k; i++)
          if (in[(y + j) * (w + k) + x + i] > most)
            most = in[(y + j) * (w + k) + x + i];
      keepReal(most);
    }
}

SETUP static void trial(int h, int w, int p) {
  for (int stride = 1; stride <= 3; stride++) {
    int k = 2 + p % 4, gap = 1 + (stride == 3), reach = (k - 1) * gap + 1;
    int rows = (h - 1) * stride + reach, pitch = (w - 1) * stride + reach;
    TRY(added_on(h, w, k - 1, k, pitch, stride, stride, gap, floats(h * w), floats(rows * pitch), floats(k * k)));
    TRY(spread_out(h, w, k, pitch, stride, floats(rows * pitch), floats(h * w), floats(k * k)));
    TRY(clipped(rows - 1, pitch - 1, h, w, k, stride, 1, floats(h * w), floats((rows - 1) * (pitch - 1))));
  }
  TRY(reported(h, w, 3, floats((h + 3) * (w + 3))));
}

int main(void) {
  withPositiveSizes(trial);
  withSizes(trial, 20, 400, 1);
}
