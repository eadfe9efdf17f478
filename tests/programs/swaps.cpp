// Containers that trade places, and products of complex numbers that must recover from a NaN.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %force -O2 --facet-parallel --facet-max-x86-level=1 | FileCheck %s

#include "Inputs/harness.h"

#include <complex>
#include <vector>

using Row = std::vector<double>;
using Complex = std::complex<double>;

#define RELAX(name)                                                                                                    \
  KERNEL void name(Row &u, Row &next, int steps) {                                                                     \
    const int n = u.size();                                                                                            \
    for (int t = 0; t < steps; t++) {                                                                                  \
      for (int i = 1; i < n - 1; i++)                                                                                  \
        next[i] = 0.5 * (u[i - 1] + u[i + 1]);                                                                         \
      next[n - 1] = next[n - 2];                                                                                       \
      std::swap(u, next);                                                                                              \
    }                                                                                                                  \
  }

// CHECK-DAG: @two_vectors ran fast only
// CHECK-DAG: @one_vector ran original only
RELAX(two_vectors)
RELAX(one_vector)

// CHECK-DAG: @product ran fast only
KERNEL void product(int n, const Complex *a, const Complex *b, Complex *c) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

SETUP static void relax(int n, int steps, bool isOne) {
  double *cells = (double *)doubles(2 * n);
  Row u(cells, cells + n), next(cells + n, cells + 2 * n);
  next.reserve(3 * n);
  isOne ? one_vector(u, u, steps) : two_vectors(u, next, steps);
  for (const Row *each : {&u, &next})
    keepCells(F64, each->data(), each->size()), keepBits(each->capacity());
}

/// Infinity times a finite number is infinite, though both parts come out as NaNs at first.
SETUP static Complex *numbers(int n, int infinite) {
  Complex *a = (Complex *)doubles(2 * n * n);
  if (infinite)
    a[n * n / 2] = {INFINITY, NAN};
  return a;
}

SETUP static void trial(int n, int steps, int infinite) {
  TRY(relax(40 * n, steps, false));
  TRY(relax(40 * n, steps, true));
  TRY(product(n, numbers(n, infinite), numbers(n, 0), numbers(n, 0)));
}

int main() {
  withSizes(trial, 3, 2, 1);
  withSizes(trial, 37, 5, 0);
  withSizes(trial, 37, 70, 1);
}
