// A check of a subscript behind a branch on data is made for all iterations.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 | FileCheck %s

#include "Inputs/harness.h"

#include <stdexcept>
#include <vector>

using Vector = std::vector<double>;

#define INVERT(name)                                      \
  KERNEL void name(int n, Vector &to, Vector &from) {     \
    for (int j = 0; j < n; j++)                           \
      for (int i = 0; i < n; i++)                         \
        if (from.at(i * n + j) > 0)                       \
          to.at(i * n + j) = from.at(i * n + j) * 3;      \
  }

// CHECK-DAG: @long_enough ran fast only
INVERT(long_enough)
// CHECK-DAG: @last_is_skipped ran original only
INVERT(last_is_skipped)
// CHECK-DAG: @last_throws ran original only
INVERT(last_throws)

SETUP static void call(void (*kernel)(int, Vector &, Vector &), int n, int missing, double last) {
  Vector from(n * n), to(n * n - missing);
  fill(F64, from.data(), from.size());
  from.back() = last;
  try {
    kernel(n, to, from);
  } catch (const std::out_of_range &) {
    keepBits(1);
  }
  keepCells(F64, to.data(), to.size());
}

SETUP static void trial(int n, int, int) {
  TRY(call(long_enough, n, 0, 1));
  TRY(call(last_is_skipped, n, 1, -1));
  TRY(call(last_throws, n, 1, 1));
}

int main() {
  withSizes(trial, 2, 0, 0);
  withSizes(trial, 19, 0, 0);
}
