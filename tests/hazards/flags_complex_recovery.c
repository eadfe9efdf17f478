// RUN: %hazard | %verdicts
// CHECK: @largest forced: fast only
// CHECK: @sums forced: fast only

/* Hazard: the library turns a complex product's NaN into an infinity. What meets the product first must raise no flag
 * for the NaN. */
#include "Inputs/hazard.h"
#include <complex.h>
enum { N = 48 };

static double complex A[N][N], B[N][N], Sums[N][N];
static double Largest[N][N];
KERNEL void largest(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) {
        double complex t = A[i][k] * B[k][j];
        double norm = creal(t) * creal(t) + cimag(t) * cimag(t);
        Largest[i][j] = norm > Largest[i][j] ? norm : Largest[i][j];
      }
}
KERNEL void sums(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) Sums[i][j] += A[i][k] * B[k][j];
}
HARNESS int main(void) {
  volatile int n = N;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) A[i][j] = 1 + (i + j) % 7 + 2 * I, B[i][j] = 2 + i * j % 5 + 3 * I;
  __real__ A[20][9] = INFINITY;
  __imag__ A[20][9] = NAN;
  largest(n);
  report("largest", Largest, sizeof Largest);
  sums(n);
  report("sums", Sums, sizeof Sums);
}
