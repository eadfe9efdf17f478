/* What product.c computes, in the order of the library's choice. */
#include "size.h"
#include <cblas.h>

void run(void) {
  int n = asked_size();
  double *a = doubles(n * n), *b = doubles(n * n), *c = doubles(n * n);
  TIMED(cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 1, c, n));
}
