// Targets that several iterations share: a sum of counters, a field of a structure, a diagonal of a band.
// RUN: %trace -O3 -march=native --facet-race=false --cases usual | FileCheck %s
// RUN: %force -O3 -march=native --cases edges,narrow | FileCheck %s --check-prefix=FORCED

#include "Inputs/harness.h"

// CHECK-DAG: usual: @polynomials ran fast only
// FORCED-DAG: edges: @polynomials ran fast only
KERNEL void polynomials(int n, int m, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      c[i + j] += a[i] * b[j];
}

// CHECK-DAG: usual: @transposed_filter ran fast only
// FORCED-DAG: edges: @transposed_filter ran fast only
KERNEL void transposed_filter(int planes, int h, int w, int k, const float *in, const float *f, float *out) {
  for (int p = 0; p < planes; p++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++)
        for (int j = 0; j < k; j++)
          for (int i = 0; i < k; i++)
            out[(y + j) * (w + k - 1) + x + i] += in[(p * h + y) * w + x] * f[(p * k + j) * k + i];
}

typedef struct {
  double x, y, vx, vy, mass;
} Body;

// CHECK-DAG: usual: @attract ran fast only
// FORCED-DAG: edges: @attract ran fast only
KERNEL void attract(int n, Body *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double dx = b[j].x - b[i].x, dy = b[j].y - b[i].y;
      double pull = b[j].mass / (dx * dx + dy * dy + 0.01);
      b[i].vx += dx * pull;
      b[i].vy += dy * pull;
    }
}

// The twin reads a field that it stores.
// FORCED-DAG: edges: @drag ran fast only
KERNEL void drag(int n, Body *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      b[i].vx += 0.01 * (b[j].vy - b[i].x);
      b[i].vy += 0.01 * b[j].y;
    }
}

// Rows that are shorter than the band share cells.
// FORCED-DAG: edges: @banded ran fast only
// FORCED-DAG: narrow: @banded ran original only
KERNEL void banded(int n, int half, int row, double *a) {
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i <= k + half && i < n; i++) {
      double f = a[i * row + k - i + half] / (a[k * row + half] + 100);
      a[i * row + k - i + half] = f;
      for (int j = k + 1; j <= k + half && j < n; j++)
        a[i * row + j - i + half] -= f * a[k * row + j - k + half];
    }
}

SETUP static void usual(int n, int m, int k) {
  TRY(polynomials(n, m, doubles(n), doubles(m), doubles(n + m - 1)));
  TRY(transposed_filter(3, n, m, k, floats(3 * n * m), floats(3 * k * k), floats((n + k - 1) * (m + k - 1))));
  TRY(attract(n, doubles(5 * n)));
}

SETUP static void edges(int n, int m, int p) {
  usual(n, m, 1 + p % 6);
  TRY(drag(n, doubles(5 * n)));
  TRY(banded(n + 2, m, 2 * m + 1, doubles((n + 2) * (2 * m + 1))));
}

SETUP static void narrow(int n, int half, int row) { TRY(banded(n, half, row, doubles(n * row + 2 * half))); }

int main(int argc, char **argv) {
  if (isCase(argc, argv, "usual"))
    withSizes(usual, 400, 500, 5);
  else if (isCase(argc, argv, "narrow"))
    withSizes(narrow, 40, 9, 17);
  else
    withPositiveSizes(edges);
}
