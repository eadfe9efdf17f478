// Vectors of vectors.
#include "harness.h"
#include <vector>

using Rows = std::vector<std::vector<double>>;

KERNEL void product(Rows &c, const Rows &a, const Rows &b) {
  for (size_t i = 0; i < a.size(); ++i)
    for (size_t k = 0; k < b.size(); ++k)
      for (size_t j = 0; j < b[0].size(); ++j)
        c[i][j] += a[i][k] * b[k][j];
}

static Rows rowsOf(const double *cells, int rows, int cols) {
  Rows result;
  for (int i = 0; i < rows; ++i)
    result.emplace_back(cells + i * cols, cells + (i + 1) * cols);
  return result;
}

void run() {
  int n = extent(700), m = extent(720), p = extent(680);
  double *a = doubles(n * p), *b = doubles(p * m), *c = doubles(n * m);
  Rows x = rowsOf(a, n, p), y = rowsOf(b, p, m), z = rowsOf(c, n, m);
  TIMED(product(z, x, y));
  for (auto &row : z)
    observe(row.data(), row.size() * sizeof(double));
}
