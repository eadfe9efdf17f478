// Nests written through C++ classes, templates and lambdas.
// RUN: %force -O3 -march=native -std=c++20 | FileCheck %s

#include "Inputs/harness.h"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

class Matrix {
public:
  SETUP Matrix(size_t rows, size_t columns)
      : height(rows), width(columns), cells(rows * columns) {
    fill(F64, cells.data(), cells.size());
  }

  size_t rows() const { return height; }
  size_t columns() const { return width; }
  double &operator()(size_t i, size_t j) { return cells[i * width + j]; }
  double operator()(size_t i, size_t j) const { return cells[i * width + j]; }
  SETUP void keep() const { keepCells(F64, cells.data(), cells.size()); }

private:
  size_t height, width;
  std::vector<double> cells;
};

template <class T> struct View {
  T *cells;
  int rows, columns, stride;

  std::span<T> operator[](int i) const {
    return {cells + i * stride, static_cast<size_t>(columns)};
  }
};

template <class Body> void forEachCell(int rows, int columns, Body body) {
  for (int j = 0; j < columns; j++)
    for (int i = 0; i < rows; i++)
      body(i, j);
}

using Square = std::array<std::array<float, 50>, 50>;

// Sizes and base pointers are loaded from the objects inside the loops.
// CHECK-DAG: @matrix_product ran fast
KERNEL void matrix_product(Matrix &c, const Matrix &a, const Matrix &b) {
  for (size_t i = 0; i < c.rows(); i++)
    for (size_t j = 0; j < c.columns(); j++)
      for (size_t k = 0; k < a.columns(); k++)
        c(i, j) += a(i, k) * b(k, j);
}

// CHECK-DAG: @min_plus ran fast
KERNEL void min_plus(View<float> c, View<float> a, View<float> b) {
  for (int i = 0; i < c.rows; i++)
    for (int j = 0; j < c.columns; j++)
      for (int k = 0; k < a.columns; k++)
        c[i][j] = std::min(c[i][j], a[i][k] + b[k][j]);
}

// CHECK-DAG: @through_lambda ran fast
KERNEL void through_lambda(View<float> b, View<float> a, float factor) {
  forEachCell(b.rows, b.columns,
              [&](int i, int j) { b[i][j] += factor * a[i][j]; });
}

// CHECK-DAG: @nested_arrays ran fast
KERNEL void nested_arrays(Square &b, const Square &a) {
  for (size_t j = 0; j < b.size(); j++)
    for (size_t i = 1; i < b.size(); i++)
      b[i][j] = 0.5f * b[i - 1][j] + a[i][j];
}

// The vector's destructor puts the nest in a function with landing pads.
// CHECK-DAG: @with_local_vector ran fast
KERNEL void with_local_vector(const Matrix &a) {
  std::vector<double> sums(a.columns());
  for (size_t j = 0; j < a.columns(); j++)
    for (size_t i = 0; i < a.rows(); i++)
      sums[j] += a(i, j);
  Matrix(2, 2).keep();
  keepCells(F64, sums.data(), sums.size());
}

SETUP static View<float> view(int rows, int columns) {
  int stride = columns + 2;
  return {static_cast<float *>(floats(rows * stride)), rows, columns, stride};
}

SETUP static Square &square() {
  return *static_cast<Square *>(floats(sizeof(Square) / sizeof(float)));
}

SETUP static void trial(int n, int m, int p) {
  Matrix c(n, m), a(n, p), b(p, m);
  TRY(matrix_product(c, a, b), c.keep());
  TRY(with_local_vector(c));
  TRY(min_plus(view(n, m), view(n, p), view(p, m)));
  TRY(through_lambda(view(n, m), view(n, m), 1.3f));
  Matrix s(n, n), t(n, n);
  TRY(matrix_product(s, t, s), s.keep());
}

SETUP int main() {
  withAllSizes(trial);
  TRY(nested_arrays(square(), square()));
}
