// The standard library's containers, algorithms and checks, inside loops.
// RUN: %force -O3 -march=native -std=c++20 | FileCheck %s
// RUN: %force -O2 -std=c++20 | FileCheck %s

#include "Inputs/harness.h"

#include <algorithm>
#include <cassert>
#include <complex>
#include <numeric>
#include <span>
#include <vector>

using Rows = std::vector<std::vector<double>>;
using Complex = std::complex<float>;

// CHECK-DAG: @nested_vectors ran fast
KERNEL void nested_vectors(Rows &b, const Rows &a) {
  for (size_t j = 0; j < a[0].size(); ++j)
    for (size_t i = 1; i < a.size(); ++i)
      b[i][j] = b[i - 1][j] * a[i][j];
}

// Rows of unequal length take the original loops.
// CHECK-DAG: @own_lengths ran fast and original
KERNEL void own_lengths(Rows &c, const Rows &a, const Rows &b) {
  for (size_t i = 0; i < a.size(); ++i)
    for (size_t j = 0; j < c[i].size(); ++j)
      for (size_t k = 0; k < a[i].size(); ++k)
        c[i][j] += a[i][k] * b[k][j];
}

// CHECK-DAG: @range_for ran fast and original
KERNEL void range_for(double *sums, const Rows &a) {
  for (const auto &row : a) {
    double sum = 0;
    for (double x : row)
      sum += x;
    *sums++ = sum;
  }
}

// CHECK-DAG: @complex_product ran fast
KERNEL void complex_product(int n, int m, int p, Complex *c, const Complex *a, const Complex *b) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j)
      for (int k = 0; k < p; ++k)
        c[i * m + j] += a[i * p + k] * std::conj(b[k * m + j]);
}

// CHECK-DAG: @row_products ran fast
KERNEL void row_products(size_t m, std::span<double> y, std::span<const double> a, std::span<const double> x) {
  for (size_t i = 0; i < y.size(); ++i) {
    std::span row = a.subspan(i * m).first(m);
    y[i] = std::inner_product(row.begin(), row.end(), x.begin(), 0.0);
  }
}

// CHECK-DAG: @copied_and_scaled ran fast
KERNEL void copied_and_scaled(int n, int m, double *b, const double *a, const double *x) {
  for (int i = 0; i < n; ++i) {
    std::copy_n(x, m, b + i * m);
    double factor = std::accumulate(a + i * m, a + (i + 1) * m, 0.0);
    std::for_each(b + i * m, b + (i + 1) * m, [&](double &cell) { cell *= factor; });
  }
}

// CHECK-DAG: @checked ran fast
KERNEL void checked(size_t n, std::vector<double> &sums, const std::vector<double> &a) {
  for (auto sum = sums.begin(); sum != sums.end(); ++sum)
    for (size_t i = 0; i < n; ++i) {
      assert(i * sums.size() < a.size());
      *sum += a.at(i * sums.size() + (sum - sums.begin()));
    }
}

SETUP static std::vector<double> filled(int count) {
  std::vector<double> cells(count);
  fill(F64, cells.data(), count);
  return cells;
}

SETUP static void withVectors(int n, int m) {
  Rows a, b;
  for (int i = 0; i < n; ++i)
    a.push_back(filled(m)), b.push_back(filled(m));
  nested_vectors(b, a);
  Rows square(m, filled(m));
  for (int shortened = 0; shortened < 2; ++shortened) {
    own_lengths(b, a, square);
    range_for((double *)doubles(n), a);
    a.back().resize(m - 1);
  }
  checked(n, b[0], filled(n * m));
  for (auto &row : b)
    keepCells(F64, row.data(), m);
}

SETUP static std::span<double> span(size_t count) { return {(double *)doubles(count), count}; }
SETUP static Complex *numbers(int count) { return (Complex *)floats(2 * count); }

SETUP static void trial(int n, int m, int p) {
  TRY(withVectors(n, m));
  TRY(complex_product(n, m, p, numbers(n * m), numbers(n * p), numbers(p * m)));
  TRY(row_products(m, span(n), span(n * m), span(m)));
  TRY(copied_and_scaled(n, m, span(n * m).data(), span(n * m).data(), span(m).data()));
}

int main() { withPositiveSizes(trial); }
