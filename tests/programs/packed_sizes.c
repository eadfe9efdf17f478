// Two sizes that are passed in one word.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 | FileCheck %s

#include "Inputs/harness.h"

typedef struct {
  int x, y;
} Extent;

// CHECK-DAG: @by_value ran fast only
KERNEL void by_value(Extent grid, int count, const float *weights, float *out) {
  for (int j = 0; j < grid.y; j++)
    for (int i = 0; i < grid.x; i++) {
      float sum = 0;
      for (int k = 0; k < count; k++)
        sum += weights[k] * (i - j);
      out[grid.x * j + i] = sum;
    }
}

// CHECK-DAG: @unsigned_halves ran fast only
KERNEL void unsigned_halves(uint64_t both, float *out) {
  for (size_t i = 0; i < (uint32_t)both; i++)
    for (size_t j = 0; j < both >> 32; j++)
      out[j * (uint32_t)both + i] += i;
}

SETUP static void trial(int n, int m, int p) {
  TRY(by_value((Extent){n, m}, p, floats(p), floats(n * m)));
  TRY(unsigned_halves((uint64_t)m << 32 | n, floats(n * m)));
}

int main(void) { withPositiveSizes(trial); }
