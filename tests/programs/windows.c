// Windows whose size is a run-time value, and flat loops over grids that others walk by rows.
// RUN: %trace -O3 -march=native --facet-race=false --cases usual | FileCheck %s
// RUN: %force -O3 -march=native --cases usual,edges,longer | FileCheck %s --check-prefix=FORCED

#include "Inputs/harness.h"

// CHECK-DAG: usual: @erode ran fast only
// FORCED-DAG: edges: @erode ran fast
KERNEL void erode(int h, int w, int r, const uint8_t *in, uint8_t *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      uint8_t least = 255;
      for (int dy = -r; dy <= r; dy++)
        for (int dx = -r; dx <= r; dx++)
          if (y + dy >= 0 && y + dy < h && x + dx >= 0 && x + dx < w)
            least = MIN(least, in[(y + dy) * w + x + dx]);
      out[y * w + x] = least;
    }
}

// LLVM adds k / -2, and tests both edges by one unsigned comparison.
// CHECK-DAG: usual: @mean ran fast only
// FORCED-DAG: edges: @mean ran fast only
KERNEL void mean(int h, int w, int k, const uint8_t *in, uint8_t *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int sum = 0, count = 0;
      for (int j = 0; j < k; j++)
        for (int i = 0; i < k; i++) {
          int row = y + j - k / 2, column = x + i - k / 2;
          if (row >= 0 && row < h && column >= 0 && column < w)
            sum += in[row * w + column], count++;
        }
      out[y * w + x] = sum / count;
    }
}

// CHECK-DAG: usual: @star ran fast only
KERNEL void star(int h, int w, int r, const float *c, const float *u, float *out) {
  for (int y = r; y < h - r; y++)
    for (int x = r; x < w - r; x++) {
      float sum = c[0] * u[y * w + x];
      for (int k = 1; k <= r; k++)
        sum += c[k] * (u[y * w + x - k] + u[y * w + x + k] + u[(y - k) * w + x] + u[(y + k) * w + x]);
      out[y * w + x] = sum;
    }
}

// LLVM widens the counters that start at -r as if they had no sign.
// FORCED-DAG: usual: @best_match ran fast only
KERNEL void best_match(int h, int w, int r, const uint8_t *a, const uint8_t *b, int *found) {
  for (int top = r; top + 16 + r <= h; top += 16)
    for (int left = r; left + 16 + r <= w; left += 16) {
      int best = 1 << 30, where = 0;
      for (int dy = -r; dy <= r; dy++)
        for (int dx = -r; dx <= r; dx++) {
          int sum = 0;
          for (int y = 0; y < 16; y++)
            for (int x = 0; x < 16; x++)
              sum += abs(a[(top + y) * w + left + x] - b[(top + y + dy) * w + left + x + dx]);
          if (sum < best)
            best = sum, where = dy * 99 + dx;
        }
      found[top / 16 * w + left / 16] = where;
    }
}

// FORCED-DAG: edges: @flat_update ran fast
KERNEL void flat_update(int steps, int d, int h, int w, float *a, float *change) {
  for (int t = 0; t < steps; t++) {
    for (int z = 1; z < d - 1; z++)
      for (int y = 1; y < h - 1; y++)
        for (int x = 1; x < w - 1; x++) {
          int at = (z * h + y) * w + x;
          change[at] = a[at - 1] + a[at + 1] + a[at - w] + a[at + w] + a[at - w * h] + a[at + w * h] - 6 * a[at];
        }
    for (int at = 0; at < d * h * w; at++)
      a[at] += 0.1f * change[at];
  }
}

// The twin: its flat loop does not end with a row.
// FORCED-DAG: longer: @flat_and_more ran original only
KERNEL void flat_and_more(int steps, int h, int w, int more, float *a, float *change) {
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < h - 1; y++)
      for (int x = 1; x < w - 1; x++)
        change[y * w + x] = a[(y - 1) * w + x] + a[(y + 1) * w + x] - a[y * w + x - 1];
    for (int at = 0; at < h * w + more; at++)
      a[at] += 0.1f * change[at];
  }
}

SETUP static void windows(int h, int w, int r) {
  TRY(erode(h, w, r, bytes(h * w), bytes(h * w)));
  TRY(mean(h, w, r + 2, bytes(h * w), bytes(h * w)));
  TRY(best_match(h, w, r, bytes(h * w), bytes(h * w), words(h * w)));
  TRY(star(h, w, r, floats(r + 1), floats(h * w), floats(h * w)));
}

SETUP static void edges(int n, int m, int p) {
  windows(n, m, 1 + p % 5);
  TRY(flat_update(3, p, n, m, floats(n * m * p), floats(n * m * p)));
}

SETUP static void longer(int h, int w, int more) {
  TRY(flat_and_more(3, h, w, more, floats(h * w + more), floats(h * w + more)));
}

int main(int argc, char **argv) {
  if (isCase(argc, argv, "usual"))
    withSizes(windows, 400, 500, 2);
  else if (isCase(argc, argv, "longer"))
    withSizes(longer, 20, 30, 7);
  else
    withPositiveSizes(edges);
}
