/* The stiffness matrices of quadrilaterals by Gauss's rule, assembled into a band. */
#include "harness.h"

#include <stdlib.h>

KERNEL void assemble(int elements, int points, int band, const int *nodes, const double *xy, const double *rule,
                     double *matrix) {
  static const double sx[4] = {-1, 1, 1, -1}, sy[4] = {-1, -1, 1, 1};
  for (int e = 0; e < elements; e++) {
    double k[4][4] = {{0}}, x[4], y[4];
    for (int a = 0; a < 4; a++)
      x[a] = xy[2 * nodes[4 * e + a]], y[a] = xy[2 * nodes[4 * e + a] + 1];
    for (int q = 0; q < points; q++) {
      double d[4][2], j[2][2] = {{0}};
      for (int a = 0; a < 4; a++) {
        d[a][0] = sx[a] * (1 + sy[a] * rule[3 * q + 1]) / 4, d[a][1] = sy[a] * (1 + sx[a] * rule[3 * q]) / 4;
        for (int c = 0; c < 2; c++)
          j[c][0] += d[a][c] * x[a], j[c][1] += d[a][c] * y[a];
      }
      double det = j[0][0] * j[1][1] - j[0][1] * j[1][0], g[4][2];
      for (int a = 0; a < 4; a++)
        g[a][0] = (j[1][1] * d[a][0] - j[0][1] * d[a][1]) / det, g[a][1] = (j[0][0] * d[a][1] - j[1][0] * d[a][0]) / det;
      for (int a = 0; a < 4; a++)
        for (int b = 0; b < 4; b++)
          k[a][b] += rule[3 * q + 2] * det * (g[a][0] * g[b][0] + g[a][1] * g[b][1]);
    }
    for (int a = 0; a < 4; a++)
      for (int b = 0; b < 4; b++)
        matrix[nodes[4 * e + a] * (2 * band + 1) + band + nodes[4 * e + b] - nodes[4 * e + a]] += k[a][b];
  }
}

void run(void) {
  int elements = extent(20000), points = extent(9), band = 12, calls = extent(10), count = elements + band + 1;
  int *nodes = malloc(4 * elements * sizeof *nodes);
  double *xy = doubles(2 * count), *rule = doubles(3 * points), *matrix = doubles(count * (2 * band + 1));
  for (int e = 0; e < elements; e++)
    nodes[4 * e] = e, nodes[4 * e + 1] = e + 1, nodes[4 * e + 2] = e + band, nodes[4 * e + 3] = e + band - 1;
  for (int call = 0; call < calls; call++)
    TIMED(assemble(elements, points, band, nodes, xy, rule, matrix));
  free(nodes);
}
