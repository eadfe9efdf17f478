/* Internal forces of a mesh of tetrahedra of a neo-Hookean solid, added to their nodes. */
#include "harness.h"

#include <math.h>
#include <stdlib.h>

static double invert(double a[3][3], double inverse[3][3]) {
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      inverse[j][i] = a[(i + 1) % 3][(j + 1) % 3] * a[(i + 2) % 3][(j + 2) % 3] -
                      a[(i + 1) % 3][(j + 2) % 3] * a[(i + 2) % 3][(j + 1) % 3];
  double det = a[0][0] * inverse[0][0] + a[0][1] * inverse[1][0] + a[0][2] * inverse[2][0];
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      inverse[i][j] /= det;
  return det;
}

KERNEL void forces(int elements, const int (*nodes)[4], const double (*rest)[3], const double (*now)[3], double mu,
                   double lambda, double (*force)[3]) {
  for (int e = 0; e < elements; e++) {
    const int *n = nodes[e];
    double shape[3][3], edges[3][3], back[3][3], f[3][3], g[3][3], stress[3][3];
    for (int i = 0; i < 3; i++)
      for (int j = 0; j < 3; j++) {
        shape[i][j] = rest[n[j]][i] - rest[n[3]][i];
        edges[i][j] = now[n[j]][i] - now[n[3]][i];
      }
    double volume = fabs(invert(shape, back)) / 6;
    for (int i = 0; i < 3; i++)
      for (int j = 0; j < 3; j++) {
        f[i][j] = 0;
        for (int k = 0; k < 3; k++)
          f[i][j] += edges[i][k] * back[k][j];
      }
    double swelling = log(fabs(invert(f, g)));
    for (int i = 0; i < 3; i++)
      for (int j = 0; j < 3; j++)
        stress[i][j] = mu * (f[i][j] - g[j][i]) + lambda * swelling * g[j][i];
    for (int j = 0; j < 3; j++)
      for (int i = 0; i < 3; i++) {
        double push = 0;
        for (int k = 0; k < 3; k++)
          push -= volume * stress[i][k] * back[j][k];
        force[n[j]][i] += push;
        force[n[3]][i] -= push;
      }
  }
}

void run(void) {
  int elements = extent(60000), points = elements / 4 + 700, calls = extent(10);
  int(*nodes)[4] = malloc(elements * sizeof *nodes);
  double *rest = doubles(3 * points), *now = doubles(3 * points), *force = doubles(3 * points);
  for (int e = 0; e < elements; e++)
    for (int j = 0; j < 4; j++)
      nodes[e][j] = e / 4 + j * j * j * (1 + e % 23);
  for (int call = 0; call < calls; call++)
    TIMED(forces(elements, nodes, (double (*)[3])rest, (double (*)[3])now, 1.5, 2.5, (double (*)[3])force));
  free(nodes);
}
