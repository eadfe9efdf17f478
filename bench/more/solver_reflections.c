/* QR by Householder reflections. Each reflector stays below the diagonal, and R's diagonal goes to its own array. */
#include "harness.h"
#include <math.h>

KERNEL void reflect(int rows, int cols, double a[rows][cols], double diagonal[cols]) {
  for (int k = 0; k < cols; k++) {
    double square = 0;
    for (int i = k; i < rows; i++)
      square += a[i][k] * a[i][k];
    double length = a[k][k] > 0 ? -sqrt(square) : sqrt(square);
    double scale = square - length * a[k][k];
    a[k][k] -= length;
    diagonal[k] = length;
    for (int j = k + 1; j < cols; j++) {
      double dot = 0;
      for (int i = k; i < rows; i++)
        dot += a[i][k] * a[i][j];
      double ratio = dot / scale;
      for (int i = k; i < rows; i++)
        a[i][j] -= ratio * a[i][k];
    }
  }
}

void run(void) {
  int cols = extent(650), rows = cols + extent(250);
  void *a = doubles(rows * cols);
  double *diagonal = doubles(cols);
  TIMED(reflect(rows, cols, a, diagonal));
}
