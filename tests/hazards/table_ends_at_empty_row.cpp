// RUN: %hazard | %verdicts
// CHECK: @project forced: original only; threads: original only.

// Hazard: a vector of 50 rows ends with an empty one, at which the loop stops. The loop's own bound is
// only a generous cap, far beyond the end of the vector.
#include <cstdio>
#include <vector>

#define KERNEL __attribute__((noinline))
using Rows = std::vector<std::vector<double>>;

KERNEL void project(size_t cap, size_t dims, size_t outs, const Rows &a, const double *w, double *y) {
  for (size_t t = 0; t < cap && !a[t].empty(); t++)
    for (size_t o = 0; o < outs; o++)
      for (size_t d = 0; d < dims; d++) y[t * outs + o] += a[t][d] * w[d * outs + o];
}
__attribute__((optnone)) int main() {
  Rows a(50, std::vector<double>(100, 1.5));
  a.emplace_back();
  std::vector<double> w(100 * 100, 2), y(50 * 100);
  project(10000000, 100, 100, a, w.data(), y.data());
  std::printf("%g %g\n", y.front(), y.back());
}
