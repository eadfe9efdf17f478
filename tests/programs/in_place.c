// One array may be both the input and the output of a pointwise nest.
// RUN: %force -O3 -march=native --cases same,shifted | FileCheck %s
// RUN: %force -O2 -march=x86-64-v3 --facet-parallel --cases same,shifted | FileCheck %s

#include "Inputs/harness.h"

// No point may run twice, as it would to finish or align a row.
// CHECK-DAG: same: @scaled ran fast only
// CHECK-DAG: shifted: @scaled ran original only
KERNEL void scaled(int h, int w, int pitch, float *out, const float *in, const float *factors) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      out[y * pitch + x] = in[y * pitch + x] * factors[y] + 1;
}

// CHECK-DAG: same: @squashed ran fast only
// CHECK-DAG: shifted: @squashed ran original only
KERNEL void squashed(int n, double *out, const double *in) {
  for (int i = 0; i < n; i++)
    out[i] = in[i] / (1 + exp(-in[i]));
}

// CHECK-DAG: same: @other_pitch ran original only
KERNEL void other_pitch(int h, int w, int to, int from, float *out, const float *in) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      out[y * to + x] = in[y * from + x] + 1;
}

// The second statement sees what the first has stored.
// CHECK-DAG: same: @read_again ran original only
KERNEL void read_again(int h, int w, float *out, const float *in, float *more) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      out[y * w + x] = in[y * w + x] + 1;
      more[y * w + x] = in[y * w + x] * 2;
    }
}

// Nothing keeps a plan from storing before the other statement reads.
// CHECK-DAG: same: @read_apart ran original only
KERNEL void read_apart(int h, int w, float *out, const float *in, float *more) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      more[x * h + y] = in[y * w + x] * 2;
      out[y * w + x] = y;
    }
}

// CHECK-DAG: same: @repeated ran original only
KERNEL void repeated(int steps, int n, float *out, const float *in) {
  for (int t = 0; t < steps; t++)
    for (int i = 0; i < n; i++)
      out[i] = in[i] + t;
}

// CHECK-DAG: same: @neighbours ran original only
KERNEL void neighbours(int h, int w, float *out, const float *in) {
  for (int y = 0; y < h; y++)
    for (int x = 1; x < w; x++)
      out[y * w + x] = in[y * w + x] - in[y * w + x - 1];
}

// The first store is dead only if the arrays are apart.
// CHECK-DAG: same: @stored_twice ran original only
// CHECK-DAG: shifted: @stored_twice ran fast only
KERNEL void stored_twice(int h, int w, float *out, const float *first, const float *in) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      out[x * h + y] = first[x * h + y];
      out[x * h + y] += in[x * h + y];
    }
}

static int shift;

SETUP static void trial(int h, int w, int steps) {
  float *x = NULL;
  double *wide = NULL;
  TRY(x = floats(h * (w + 3) + 1), scaled(h, w, w + 3, x + shift, x, floats(h)));
  TRY(wide = doubles(h * w + 1), squashed(h * w, wide + shift, wide));
  TRY(x = floats(h * (w + 1)), other_pitch(h, w, w + 1, w, x, x));
  TRY(x = floats(h * w), read_again(h, w, x, x, floats(h * w)));
  TRY(x = floats(h * w), read_apart(h, w, x, x, floats(h * w)));
  TRY(x = floats(w), repeated(steps, w, x, x));
  TRY(x = floats(h * w), neighbours(h, w, x, x));
  TRY(x = floats(2 * h * w), stored_twice(h, w, x, floats(h * w), x + shift * h * w));
}

int main(int argc, char **argv) {
  shift = isCase(argc, argv, "shifted");
  withSizes(trial, 2, 3, 2);
  withSizes(trial, 9, 37, 3);
  withSizes(trial, 15, 301, 5);
}
