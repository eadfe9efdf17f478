/* A product with pointers that walk, and counters that count down. */
#include "harness.h"

KERNEL void product(int n, int m, int p, double *c, const double *a, const double *b) {
  for (int rows = n; rows > 0; rows--, a += p)
    for (int j = 0; j < m; j++) {
      const double *left = a, *right = b + j;
      double sum = 0;
      for (int k = p; k--; right += m)
        sum += *left++ * *right;
      *c++ = sum;
    }
}

void run(void) {
  int n = extent(700), m = extent(650), p = extent(600);
  double *c = doubles(n * m), *a = doubles(n * p), *b = doubles(p * m);
  TIMED(product(n, m, p, c, a, b));
}
