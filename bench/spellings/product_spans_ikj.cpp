// Spans of rows, with std::transform and a lambda.
#include "harness.h"
#include <algorithm>
#include <span>

KERNEL void product(size_t n, size_t m, size_t p, std::span<double> c, std::span<const double> a,
                    std::span<const double> b) {
  for (size_t i = 0; i < n; ++i) {
    std::span<double> out = c.subspan(i * m, m);
    size_t k = 0;
    for (double factor : a.subspan(i * p, p))
      std::transform(out.begin(), out.end(), b.subspan(k++ * m, m).begin(), out.begin(),
                     [=](double sum, double x) { return sum + factor * x; });
  }
}

void run() {
  int n = extent(700), m = extent(720), p = extent(680);
  double *a = doubles(n * p), *b = doubles(p * m), *c = doubles(n * m);
  TIMED(product(n, m, p, {c, size_t(n * m)}, {a, size_t(n * p)}, {b, size_t(p * m)}));
}
