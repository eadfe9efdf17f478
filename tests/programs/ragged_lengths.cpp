// The first row's length picks no address for a later row.
// RUN: %force -O3 -march=native | FileCheck %s

#include "Inputs/harness.h"

#include <vector>

struct Window {
  const double *weights;
};

// CHECK: @by_length ran fast and original
KERNEL void by_length(const std::vector<std::vector<double>> &rows, Window *const *windows, double (*c)[64],
                      int *lengths, int n) {
  for (int i = 0; i < n; i++) {
    size_t length = rows[i].size();
    lengths[i] = length;
    for (int k = 0; k < i; k++)
      c[i][k] += windows[length]->weights[k];
  }
}

SETUP static void run(int n, int m, int first) {
  std::vector<std::vector<double>> rows(n, std::vector<double>(m));
  rows[0].resize(first);
  Window only = {(double *)doubles(n)}, *windows[64] = {};
  windows[m] = &only;
  by_length(rows, windows, (double(*)[64])doubles(n * 64), (int *)allocate(U32, n), n);
}

SETUP static void trial(int n, int m, int first) { TRY(run(n, m, first)); }

int main() {
  withSizes(trial, 37, 21, 21);
  withSizes(trial, 37, 21, 40);
}
