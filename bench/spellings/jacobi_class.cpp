// A grid class over std::vector, and a lambda for one sweep.
#include "harness.h"
#include <vector>

struct Grid {
  size_t rows, cols;
  std::vector<double> cells;

  Grid(size_t rows, size_t cols) : rows(rows), cols(cols), cells(rows * cols) {
    fill_doubles(cells.data(), cells.size());
  }
  double &operator()(size_t y, size_t x) { return cells[y * cols + x]; }
};

KERNEL void smooth(int steps, Grid &u, Grid &v) {
  auto sweep = [](Grid &to, Grid &from) {
    for (size_t y = 1; y + 1 < to.rows; ++y)
      for (size_t x = 1; x + 1 < to.cols; ++x)
        to(y, x) = 0.25 * (from(y, x - 1) + from(y, x + 1) + from(y - 1, x) + from(y + 1, x));
  };
  for (int t = 0; t < steps; ++t) {
    sweep(v, u);
    sweep(u, v);
  }
}

void run() {
  int steps = extent(30), h = extent(2200), w = extent(2100);
  Grid u(h, w), v(h, w);
  TIMED(smooth(steps, u, v));
  observe(u.cells.data(), u.cells.size() * sizeof(double));
}
