// Nests whose sizes are constants, where LLVM folds away the rows, remainders and choices that parameters would show.
// RUN: %trace -O3 -march=native --facet-race=false | FileCheck %s
// RUN: %force -O2 -march=x86-64-v3 | FileCheck %s --check-prefix=FORCED
// RUN: %facet-cc -O3 -march=x86-64-v3 -mtune=znver3 -g -c %s -o %t.o --facet-print-plan 2>&1 | FileCheck %s --check-prefix=MODEL

#include "Inputs/harness.h"

enum { N = 300, H = 250, W = 700, SIDE = 256 };

// The diagonal's step is the commoner.
// MODEL-LABEL: plan for eliminate
// MODEL: strides [2400] [8]
// CHECK-DAG: @eliminate ran fast only
KERNEL void eliminate(double *a) {
  for (int k = 0; k < N - 1; k++)
    for (int i = k + 1; i < N; i++) {
      a[i * N + k] /= 100 + a[k * N + k];
      for (int j = k + 1; j < N; j++)
        a[i * N + j] -= a[i * N + k] * a[k * N + j];
    }
}

// MODEL-LABEL: plan for chosen
// MODEL: S{{[0-9]+}}: out[i0][i1 + 1] = f(in[i0 - 1][i1 + 1], in[i0 + 1][i1 + 1], in[i0][i1], in[i0][i1 + 2])
// CHECK-DAG: @chosen ran fast only
KERNEL void chosen(float out[H][W], const float *in) {
  for (int y = 0; y < H; y++)
    for (int x = 0; x < W; x++) {
      int up = y == 0 ? H - 1 : y - 1, down = y == H - 1 ? 0 : y + 1;
      int left = x == 0 ? W - 1 : x - 1, right = x == W - 1 ? 0 : x + 1;
      out[y][x] = in[up * W + x] + in[down * W + x] + in[y * W + left] + in[y * W + right];
    }
}

// MODEL-LABEL: plan for wrapped
// MODEL: S0: out[i0][i1] = f(in[i0 - 1][i1], in[i0][i1 + 2], in[i0 + 1][i1 - 1])
// CHECK-DAG: @wrapped ran fast only
KERNEL void wrapped(float out[H][SIDE], const float in[H][SIDE]) {
  for (int y = 0; y < H; y++)
    for (int x = 0; x < SIDE; x++)
      out[y][x] = in[(y + H - 1) % H][x] + in[y][(x + 2) & (SIDE - 1)] + in[(y + 1) % H][(x - 1) & (SIDE - 1)];
}

// LLVM merges the remainder of the row with the product by its length.
// MODEL-LABEL: plan for square
// MODEL: S0: out[i0][i1] = f(in[i0 - 1][i1], in[i0 + 1][i1 + 1])
// CHECK-DAG: @square ran fast only
KERNEL void square(float *out, const float *in) {
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++)
      out[y * SIDE + x] = in[(y + SIDE - 1) % SIDE * SIDE + x] - in[(y + 1) % SIDE * SIDE + (x + 1) % SIDE];
}

// And here the quotient; the sum becomes an "or".
// FORCED-DAG: @doubled ran fast only
KERNEL void doubled(uint8_t *out, const uint8_t *in) {
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++)
      out[y * SIDE + x] = in[y / 2 * (SIDE / 2) + x / 2];
}

// This sum goes round many times.
// FORCED-DAG: @ring ran fast only
KERNEL void ring(float out[2000][32], const float *in) {
  for (int y = 0; y < 2000; y++)
    for (int x = 0; x < 32; x++)
      out[y][x] = in[(x + y) & 31];
}

// MODEL-LABEL: plan for collapsed
// MODEL: S1: c[i0][i1] = f(a[i0][i2], b[i2][i1], c[i0][i1])
// CHECK-DAG: @collapsed ran fast only
KERNEL void collapsed(float *c, const float *a, const float *b) {
  for (int job = 0; job < H * SIDE; job++) {
    float sum = 0;
    for (int k = 0; k < N; k++)
      sum += a[job / SIDE * N + k] * b[k * SIDE + job % SIDE];
    c[job] = sum;
  }
}

// The last row is not whole, and is left to the original.
// FORCED-DAG: @ragged ran fast and original
KERNEL void ragged(float *c, const float *a, const float *b) {
  for (int job = 0; job < 1000; job++)
    for (int k = 0; k < N; k++)
      c[job] += a[job / 48 * N + k] * b[k * 48 + job % 48];
}

// MODEL-LABEL: plan for in_time
// MODEL: skew
// CHECK-DAG: @in_time ran fast only
KERNEL void in_time(int steps, float *u, float *change) {
  enum { X = 220, Y = 210, Z = 200 };
  for (int t = 0; t < steps; t++) {
    for (int z = 1; z < Z - 1; z++)
      for (int y = 1; y < Y - 1; y++)
        for (int x = 1; x < X - 1; x++) {
          int at = (z * Y + y) * X + x;
          change[at] = u[at - 1] + u[at + X] + u[at - X * Y] - 3 * u[at];
        }
    for (int at = 0; at < X * Y * Z; at++)
      u[at] += 0.1f * change[at];
  }
}

// MODEL-LABEL: plan for aligned
// MODEL: wavefront
// CHECK-DAG: @aligned ran fast only
KERNEL void aligned(int32_t d[H][W]) {
  for (int y = 1; y < H; y++)
    for (int x = 1; x < W - 1; x++)
      d[y][x] = MIN(d[y][x], MIN(MIN(d[y - 1][x], d[y][x - 1]) + 3, MIN(d[y - 1][x - 1], d[y - 1][x + 1]) + 4));
}

static inline __attribute__((always_inline)) void solve(double t[60][W], const double k[60][W]) {
  double c[60];
  for (int x = 0; x < W; x++) {
    c[0] = t[0][x];
    for (int z = 1; z < 60; z++)
      c[z] = t[z][x] - k[z][x] / (3 + c[z - 1] * c[z - 1]);
    for (int z = 58; z >= 0; z--)
      t[z][x] = c[z] * t[z + 1][x];
  }
}

// The local array lives through a whole step, yet each column has its own.
// MODEL-LABEL: plan for inlined
// MODEL: vectorise x by
// CHECK-DAG: @inlined ran fast only
KERNEL void inlined(int steps, double t[60][W], const double k[60][W]) {
  for (int step = 0; step < steps; step++)
    solve(t, k);
}

SETUP int main(void) {
  TRY(eliminate(doubles(N * N)));
  TRY(chosen(floats(H * W), floats(H * W)));
  TRY(wrapped(floats(H * SIDE), floats(H * SIDE)));
  TRY(square(floats(SIDE * SIDE), floats(SIDE * SIDE)));
  TRY(doubled(bytes(SIDE * SIDE), bytes(SIDE * SIDE / 4)));
  TRY(ring(floats(2000 * 32), floats(32)));
  TRY(collapsed(floats(H * SIDE), floats(H * N), floats(N * SIDE)));
  TRY(ragged(floats(1000), floats(21 * N), floats(N * 48)));
  TRY(in_time(5, floats(220 * 210 * 200), floats(220 * 210 * 200)));
  TRY(aligned(words(H * W)));
  TRY(inlined(9, doubles(60 * W), doubles(60 * W)));
}
