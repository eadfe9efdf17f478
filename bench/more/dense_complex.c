/* A product of complex matrices, stored as pairs. */
#include "harness.h"

typedef struct { double re, im; } Complex;

KERNEL void multiply(int n, Complex c[n][n], Complex a[n][n], Complex b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double re = 0, im = 0;
      for (int k = 0; k < n; k++) {
        re += a[i][k].re * b[k][j].re - a[i][k].im * b[k][j].im;
        im += a[i][k].re * b[k][j].im + a[i][k].im * b[k][j].re;
      }
      c[i][j].re = re;
      c[i][j].im = im;
    }
}

void run(void) {
  int n = extent(520);
  void *c = doubles(2 * n * n), *a = doubles(2 * n * n), *b = doubles(2 * n * n);
  TIMED(multiply(n, c, a, b));
}
