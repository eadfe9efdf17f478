/* Cholesky's factorisation, which gives up if the matrix is not positive definite. */
#include "harness.h"
#include <math.h>

KERNEL int factorise(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      double sum = 0;
      for (int k = 0; k < j; k++)
        sum += a[i * n + k] * a[j * n + k];
      sum = a[i * n + j] - sum;
      if (i == j && sum <= 0)
        return i + 1;
      a[i * n + j] = i == j ? sqrt(sum) : sum / a[j * n + j];
    }
  return 0;
}

void run(void) {
  int n = extent(900);
  double *a = doubles((size_t)n * n), *status = doubles(1);
  for (int i = 0; i < n; i++)
    a[i * n + i] += 2 * n;
  TIMED(*status = factorise(n, a));
}
