// A class over std::vector, with assert and at().
#include "harness.h"
#include <cassert>
#include <vector>

struct Matrix {
  int rows, cols;
  std::vector<double> cells;
  double &operator()(int r, int c) {
    assert(r >= 0 && r < rows && c >= 0 && c < cols);
    return cells.at(r * cols + c);
  }
};

KERNEL void product(Matrix &c, Matrix &a, Matrix &b) {
  for (int j = 0; j < b.cols; ++j)
    for (int i = 0; i < a.rows; ++i)
      for (int k = 0; k < a.cols; ++k)
        c(i, j) += a(i, k) * b(k, j);
}

void run() {
  int n = extent(700), m = extent(720), p = extent(680);
  double *a = doubles(n * p), *b = doubles(p * m), *c = doubles(n * m);
  Matrix x{n, p, {a, a + n * p}}, y{p, m, {b, b + p * m}}, z{n, m, {c, c + n * m}};
  TIMED(product(z, x, y));
  observe(z.cells.data(), z.cells.size() * sizeof(double));
}
