// RUN: %hazard | %verdicts
// CHECK: @project forced: original only; threads: original only.

// Hazard: at() throws in the last of 51 rows, which is too short, and the caller catches that. The loop's
// bound is far beyond the end of the vector, which the source never passes.
#include <cstdio>
#include <stdexcept>
#include <vector>

#define KERNEL __attribute__((noinline))
using Rows = std::vector<std::vector<double>>;

KERNEL void project(size_t n, size_t dims, size_t outs, const Rows &a, const double *w, double *y) {
  for (size_t t = 0; t < n; t++)
    for (size_t o = 0; o < outs; o++)
      for (size_t d = 0; d < dims; d++) y[t * outs + o] += a[t].at(d) * w[d * outs + o];
}
__attribute__((optnone)) int main() {
  Rows a(50, std::vector<double>(100, 1.5));
  a.emplace_back(7, 1.0);
  std::vector<double> w(100 * 100, 2), y(51 * 100);
  try {
    project(10000000, 100, 100, a, w.data(), y.data());
  } catch (const std::out_of_range &) {
    std::puts("a short row");
  }
  std::printf("%g %g\n", y[0], y[50 * 100]);
}
