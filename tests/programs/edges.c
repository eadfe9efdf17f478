// Neighbours that are tested against the edges of a grid one by one, as LLVM leaves them once it has unrolled a window.
// RUN: %trace -O3 -march=native --facet-race=false --cases usual | FileCheck %s
// RUN: %force -O3 -march=native --cases edges | FileCheck %s --check-prefix=FORCED
// RUN: %force -O2 -march=x86-64-v3 --cases edges | FileCheck %s --check-prefix=FORCED
// RUN: %facet-cc -O3 -march=x86-64-v3 -g -c %s -o %t.o --facet-print-plan --facet-only-func=mean 2>&1 | FileCheck %s --check-prefix=MODEL
// RUN: %facet-cc -O3 -march=x86-64-v3 -c %s -o %t.o -Rpass=facet --facet-only-func=in_time 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %facet-cc -O3 -march=x86-64-v4 -S %s -o - --facet-only-func=wide | FileCheck %s --check-prefix=SHUFFLES

#include "Inputs/harness.h"

// The interior reads all nine cells, none of them under a predicate.
// MODEL: S0: out[i0][i1] = f({{(in\[[^]]*\]\[[^]]*\](, )?){9}\)$}}
// CHECK-DAG: usual: @mean ran fast only
// FORCED-DAG: edges: @mean ran fast
KERNEL void mean(int h, int w, const uint8_t *in, uint8_t *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int sum = 0, count = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
          if (y + dy >= 0 && y + dy < h && x + dx >= 0 && x + dx < w)
            sum += in[(y + dy) * w + x + dx], count++;
      out[y * w + x] = sum / count;
    }
}

// LLVM tests some of these rows with a mask. With 512 bits, the neighbours in a row come from shuffles.
// SHUFFLES-LABEL: wide.facet:
// SHUFFLES: {{valignd|vperm[it]2ps}} {{.*}}zmm
// CHECK-DAG: usual: @wide ran fast only
// FORCED-DAG: edges: @wide ran fast
KERNEL void wide(int h, int w, const float *in, const float weights[5][5], float *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float sum = 0;
      for (int j = 0; j < 5; j++)
        for (int i = 0; i < 5; i++) {
          int row = y + j - 2, column = x + i - 2;
          if (row < 0 || row >= h || column < 0 || column >= w)
            continue;
          sum += in[row * w + column] * weights[j][i];
        }
      out[y * w + x] = sum;
    }
}

static inline float or_zero(const float *in, int h, int w, int y, int x) {
  return y < 0 || x < 0 || y >= h || x >= w ? 0 : in[y * w + x];
}

// The result lies right behind the grid, which the tests keep the loads away from.
// CHECK-DAG: usual: @side_by_side ran fast only
// FORCED-DAG: edges: @side_by_side ran fast
KERNEL void side_by_side(int h, int w, const float *in, float *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      out[y * w + x] = or_zero(in, h, w, y - 1, x - 1) - or_zero(in, h, w, y + 1, x + 1) +
                       2 * or_zero(in, h, w, y, x - 1) * or_zero(in, h, w, y + 1, x - 1);
}

// Here one load does reach into the result.
// FORCED-DAG: edges: @one_too_far ran original only
KERNEL void one_too_far(int h, int w, const float *in, float *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      out[y * w + x] = or_zero(in, h, w, y - 1, x) + or_zero(in, h + 1, w, y + 1, x) + or_zero(in, h, w, y, x + 1);
}

// CHECK-DAG: usual: @in_time ran fast only
// FORCED-DAG: edges: @in_time ran fast
KERNEL void in_time(int steps, int h, int w, float *u, float *next) {
  // REMARK: :[[#@LINE+1]]:3: remark: optimised: {{.*}}skewed loops
  for (int t = 0; t < steps; t++) {
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) {
        int at = y * w + x;
        next[at] = 0.25f * ((y > 0 ? u[at - w] : 0) + (y < h - 1 ? u[at + w] : 0) + (x > 0 ? u[at - 1] : 0) +
                            (x < w - 1 ? u[at + 1] : 0));
      }
    for (int at = 0; at < h * w; at++)
      u[at] = next[at];
  }
}

// One loop over all cells, with tests on data behind those of the edges.
// CHECK-DAG: usual: @collapsed ran fast only
// FORCED-DAG: edges: @collapsed ran fast
KERNEL void collapsed(int h, int w, const int32_t *in, int32_t *out) {
  for (int at = 0; at < h * w; at++) {
    int y = at / w, x = at % w, most = in[at];
    if (x > 0 && in[at - 1] > most)
      most = in[at - 1];
    if (y < h - 1 && in[at + w] > most)
      most = in[at + w];
    out[at] = most;
  }
}

// A test in the middle of a row is no edge, and a divisor is 0 only where the division does not run.
// FORCED-DAG: edges: @from_middle ran fast
KERNEL void from_middle(int h, int w, int middle, const int32_t *in, int32_t *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      out[y * w + x] = (x >= middle ? in[y * w + x - middle] : 7) + (y > 0 ? in[(y - 1) * w + x] % y : 0);
}

// LLVM extends a row's number with zeros, whether or not it is negative.
// CHECK-DAG: usual: @mixed_widths ran fast only
// FORCED-DAG: edges: @mixed_widths ran fast
KERNEL void mixed_widths(size_t h, size_t w, const float *in, float *out) {
  for (size_t y = 0; y < h; y++)
    for (size_t x = 0; x < w; x++) {
      float sum = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
          int row = y + dy, column = x + dx;
          if (row >= 0 && row < h && column >= 0 && column < w)
            sum += in[row * w + column];
        }
      out[y * w + x] = sum;
    }
}

typedef struct {
  int h, w;
  uint8_t *cells;
} Image;

// After each store of a byte, the source loads the height again.
// CHECK-DAG: usual: @in_structure ran fast only
// FORCED-DAG: edges: @in_structure ran fast
KERNEL void in_structure(const Image *in, uint8_t *out) {
  for (int y = 0; y < in->h; y++)
    for (int x = 0; x < in->w; x++) {
      int sum = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
          if (y + dy >= 0 && y + dy < in->h && x + dx >= 0 && x + dx < in->w)
            sum += in->cells[(y + dy) * in->w + x + dx];
      out[y * in->w + x] = sum / 9;
    }
}

SETUP static void usual(int h, int w, int steps) {
  float *both = NULL;
  TRY(mean(h, w, bytes(h * w), bytes(h * w)));
  TRY(wide(h, w, floats(h * w), floats(25), floats(h * w)));
  TRY(both = floats(2 * h * w), side_by_side(h, w, both, both + h * w));
  TRY(in_time(steps, h, w, floats(h * w), floats(h * w)));
  TRY(mixed_widths(h, w, floats(h * w), floats(h * w)));
  TRY(in_structure(&(Image){h, w, bytes(h * w)}, bytes(h * w)));
  TRY(collapsed(h, w, words(h * w), words(h * w)));
}

SETUP static void all(int h, int w, int steps) {
  float *both = NULL;
  usual(h, w, steps);
  TRY(both = floats(2 * h * w), one_too_far(h, w, both, both + h * w));
  TRY(from_middle(h, w, steps, words(h * w), words(h * w)));
}

int main(int argc, char **argv) {
  if (isCase(argc, argv, "usual"))
    withSizes(usual, 400, 700, 9);
  else
    withPositiveSizes(all);
}
