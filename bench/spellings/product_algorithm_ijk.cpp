// std::inner_product over an iterator that steps down a column.
#include "harness.h"
#include <numeric>

struct Column {
  const double *at;
  ptrdiff_t step;
  double operator*() const { return *at; }
  Column &operator++() { return at += step, *this; }
};

KERNEL void product(int n, int m, int p, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j)
      c[i * m + j] = std::inner_product(a + i * p, a + (i + 1) * p, Column{b + j, m}, c[i * m + j]);
}

void run() {
  int n = extent(700), m = extent(720), p = extent(680);
  double *a = doubles(n * p), *b = doubles(p * m), *c = doubles(n * m);
  TIMED(product(n, m, p, c, a, b));
}
