/* Sizes and pointers in globals. */
#include "harness.h"

int rows, cols, inner;
double *left, *right, *result;

KERNEL void product(void) {
  for (int k = 0; k < inner; k++)
    for (int j = 0; j < cols; j++)
      for (int i = 0; i < rows; i++)
        result[i * cols + j] += left[i * inner + k] * right[k * cols + j];
}

void run(void) {
  int n = extent(700), m = extent(720), p = extent(680);
  double *a = doubles(n * p), *b = doubles(p * m), *c = doubles(n * m);
  rows = n, cols = m, inner = p, left = a, right = b, result = c;
  TIMED(product());
}
