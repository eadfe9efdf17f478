// A pure function that calls itself stays a call, and so does a tree of calls that is too large to copy.
// RUN: %force -O2 -march=native | FileCheck %s
// RUN: %force -O2 -march=native --facet-prefer-gangs | FileCheck %s

#include "Inputs/harness.h"

#define PURE static __attribute__((const, noinline)) double

PURE leaves(int depth) { return depth < 2 ? 1 : leaves(depth - 1) + leaves(depth - 2); }

// CHECK-DAG: @counted ran fast only
KERNEL void counted(int n, int m, double *out) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      out[j * n + i] += leaves((i + j) & 7);
}

PURE f(double x) { return x / 3; }
#define TWICE(name) PURE name##f(double x) { return x > 0 ? name(x - 0.1) : name(x / 2 + 1) + 1; }
#define FOUR(name) TWICE(name) TWICE(name##f) TWICE(name##ff) TWICE(name##fff)
#define SIXTEEN(name) FOUR(name) FOUR(name##ffff) FOUR(name##ffffffff) FOUR(name##ffffffffffff)
SIXTEEN(f)
SIXTEEN(fffffffffffffffff)

// CHECK-DAG: @branching ran fast only
KERNEL void branching(int n, int m, double *out) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      out[j * n + i] = fffffffffffffffffffffffffffffffff(out[j * n + i]);
}

SETUP static void trial(int n, int m, int p) {
  TRY(counted(n, m, doubles(n * m)));
  TRY(branching(n, m, doubles(n * m)));
}

SETUP int main(void) { withPositiveSizes(trial); }
