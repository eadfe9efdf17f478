// Pixels of 3 and of 4 bytes get versions of their own, and the general one takes the rest.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 --facet-parallel | FileCheck %s
// RUN: %facet-cc -O3 -march=x86-64-v3 -g -c %s -o %t.o --facet-print-plan 2>&1 | FileCheck %s --check-prefix=PLAN

#include "Inputs/harness.h"

// PLAN: S0: out[i0][i1] = f({{.*}}in[i0][3*i1 + 2]
// PLAN: S0: out[i0][i1] = f({{.*}}in[i0][4*i1 + 2]
// CHECK-DAG: @grey ran fast only
KERNEL void grey(int h, int w, int channels, int pitch, uint8_t *out, const uint8_t *in) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      const uint8_t *p = in + y * pitch + x * channels;
      out[y * w + x] = (77 * p[0] + 150 * p[1] + 29 * p[2]) >> 8;
    }
}

// PLAN: nest planes loop 1 case 17
// PLAN: nest planes loop 1 case 21
// CHECK-DAG: @planes ran fast only
KERNEL void planes(int h, int w, int channels, float *out, const uint8_t *in) {
  for (int c = 0; c < channels; c++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++)
        out[(c * h + y) * w + x] = in[(y * w + x) * channels + c] / 255.0f;
}

// CHECK-DAG: @blur ran fast only
KERNEL void blur(int h, int w, int channels, uint8_t *out, const uint8_t *in) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int c = 0; c < channels; c++) {
        int sum = 0;
        for (int u = -1; u <= 1; u++)
          sum += in[(y * w + MIN(MAX(x + u, 0), w - 1)) * channels + c];
        out[(y * w + x) * channels + c] = sum / 3;
      }
}

// Signed bytes are the weights of a network, whose rows are long.
// PLAN-NOT: nest weights loop 1 case
KERNEL void weights(int h, int w, int depth, int *out, const int8_t *in) {
  for (int c = 0; c < depth; c++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++)
        out[(c * h + y) * w + x] = in[(y * w + x) * depth + c];
}

SETUP static void trial(int h, int w, int channels) {
  int size = h * w * channels;
  TRY(grey(h, w, channels, w * channels, bytes(h * w), bytes(size - channels + 3)));
  TRY(planes(h, w, channels, floats(size), bytes(size)));
  TRY(blur(h, w, channels, bytes(size), bytes(size)));
}

int main(void) {
  for (int channels = 2; channels <= 5; channels++) {
    withSizes(trial, 2, 5, channels);
    withSizes(trial, 5, 64, channels);
    withSizes(trial, 9, 301, channels);
  }
}
