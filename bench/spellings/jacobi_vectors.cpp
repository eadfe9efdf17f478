// Vectors of vectors.
#include "harness.h"
#include <vector>

using Rows = std::vector<std::vector<double>>;

KERNEL void smooth(int steps, int h, int w, Rows &u, Rows &v) {
  for (int t = 0; t < steps; ++t) {
    for (int y = 1; y < h - 1; ++y)
      for (int x = 1; x < w - 1; ++x)
        v[y][x] = 0.25 * (u[y][x - 1] + u[y][x + 1] + u[y - 1][x] + u[y + 1][x]);
    for (int y = 1; y < h - 1; ++y)
      for (int x = 1; x < w - 1; ++x)
        u[y][x] = 0.25 * (v[y][x - 1] + v[y][x + 1] + v[y - 1][x] + v[y + 1][x]);
  }
}

void run() {
  int steps = extent(30), h = extent(2200), w = extent(2100);
  Rows u(h, std::vector<double>(w)), v = u;
  for (Rows *grid : {&u, &v})
    for (auto &row : *grid)
      fill_doubles(row.data(), row.size());
  TIMED(smooth(steps, h, w, u, v));
  for (auto &row : u)
    observe(row.data(), row.size() * sizeof(double));
}
