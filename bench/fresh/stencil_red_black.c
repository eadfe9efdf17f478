/* Red-black relaxation of Poisson's equation. */
#include "harness.h"

KERNEL void relax(int sweeps, int n, double u[n][n], const double f[n][n]) {
  for (int s = 0; s < sweeps; s++)
    for (int colour = 0; colour < 2; colour++)
      for (int i = 1; i < n - 1; i++)
        for (int j = 1 + (i + colour) % 2; j < n - 1; j += 2)
          u[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] - f[i][j]);
}

void run(void) {
  int sweeps = extent(30), n = extent(1800);
  void *u = doubles(n * n), *f = doubles(n * n);
  TIMED(relax(sweeps, n, u, f));
}
