/* An implicit step along each line of a grid: a tridiagonal system whose entries are blocks of 3 by 3. */
#include "harness.h"

enum { B = 3, LONGEST = 512 };
static double lower[LONGEST][B][B], middle[LONGEST][B][B], upper[LONGEST][B][B];

static void jacobian(const double *q, double scale, double a[B][B]) {
  double u = q[1] / (2 + q[0]), h = (3 + q[2]) / (2 + q[0]);
  double rows[B][B] = {{0, 1, 0}, {-0.8 * u * u, 1.6 * u, 0.4}, {u * (0.2 * u * u - h), h - 0.4 * u * u, 1.4 * u}};
  for (int i = 0; i < B; i++)
    for (int j = 0; j < B; j++)
      a[i][j] = scale * rows[i][j];
}

static void divide(double a[B][B], double c[B][B], double *r) {
  for (int p = 0; p < B; p++) {
    double pivot = 1 / a[p][p];
    for (int j = 0; j < B; j++)
      a[p][j] *= pivot, c[p][j] *= pivot;
    r[p] *= pivot;
    for (int i = 0; i < B; i++) {
      if (i == p)
        continue;
      double f = a[i][p];
      for (int j = 0; j < B; j++)
        a[i][j] -= f * a[p][j], c[i][j] -= f * c[p][j];
      r[i] -= f * r[p];
    }
  }
}

KERNEL void sweep(int lines, int n, double dt, const double (*q)[n][B], double (*r)[n][B]) {
  for (int l = 0; l < lines; l++) {
    for (int k = 0; k < n; k++) {
      jacobian(q[l][k], -dt, lower[k + 1]);
      jacobian(q[l][k], dt, upper[k]);
      for (int i = 0; i < B; i++)
        for (int j = 0; j < B; j++)
          middle[k][i][j] = i == j;
    }
    for (int k = 0; k < n; k++) {
      if (k > 0)
        for (int i = 0; i < B; i++)
          for (int m = 0; m < B; m++) {
            r[l][k][i] -= lower[k][i][m] * r[l][k - 1][m];
            for (int j = 0; j < B; j++)
              middle[k][i][j] -= lower[k][i][m] * upper[k - 1][m][j];
          }
      divide(middle[k], upper[k], r[l][k]);
    }
    for (int k = n - 2; k >= 0; k--)
      for (int i = 0; i < B; i++)
        for (int j = 0; j < B; j++)
          r[l][k][i] -= upper[k][i][j] * r[l][k + 1][j];
  }
}

void run(void) {
  int lines = extent(400), n = extent(200) % (LONGEST - 1) + 1, calls = extent(10);
  double *q = doubles(lines * n * B), *r = doubles(lines * n * B);
  for (int call = 0; call < calls; call++)
    TIMED(sweep(lines, n, 0.02, (double (*)[n][B])q, (double (*)[n][B])r));
}
