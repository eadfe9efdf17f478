/* Sizes and cells behind pointers to structs. */
#include "harness.h"

typedef struct { int rows, cols; double *cells; } Matrix;
#define AT(x, i, j) (x)->cells[(i) * (x)->cols + (j)]

KERNEL void product(Matrix *c, const Matrix *a, const Matrix *b) {
  for (int j = 0; j < c->cols; j++)
    for (int i = 0; i < c->rows; i++)
      for (int k = 0; k < a->cols; k++)
        AT(c, i, j) += AT(a, i, k) * AT(b, k, j);
}

void run(void) {
  int n = extent(700), m = extent(720), p = extent(680);
  double *a = doubles(n * p), *b = doubles(p * m), *c = doubles(n * m);
  TIMED(product(&(Matrix){n, m, c}, &(Matrix){n, p, a}, &(Matrix){p, m, b}));
}
