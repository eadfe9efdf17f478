/* A product of square matrices. */
#include "size.h"

KERNEL void multiply(int n, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

void run(void) {
  int n = asked_size(), calls = calls_for(1.0 * n * n * n);
  double *a = doubles(n * n), *b = doubles(n * n), *c = doubles(n * n);
  start_clock();
  while (calls--)
    multiply(n, c, a, b);
  stop_clock();
}
