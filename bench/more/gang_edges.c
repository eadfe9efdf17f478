/* Roe's flux across each edge of an unstructured mesh, added to the cells on both sides. */
#include "harness.h"

#include <math.h>
#include <stdlib.h>

static void roe(const double *l, const double *r, double nx, double ny, double *flux) {
  double ul = l[1] / l[0], vl = l[2] / l[0], pl = 0.4 * (l[3] - 0.5 * l[0] * (ul * ul + vl * vl));
  double ur = r[1] / r[0], vr = r[2] / r[0], pr = 0.4 * (r[3] - 0.5 * r[0] * (ur * ur + vr * vr));
  double hl = (l[3] + pl) / l[0], hr = (r[3] + pr) / r[0], w = sqrt(r[0] / l[0]);
  double rho = w * l[0], u = (ul + w * ur) / (1 + w), v = (vl + w * vr) / (1 + w), h = (hl + w * hr) / (1 + w);
  double c = sqrt(0.4 * (h - 0.5 * (u * u + v * v))), q = u * nx + v * ny;
  double ql = ul * nx + vl * ny, qr = ur * nx + vr * ny, dp = pr - pl, dq = qr - ql;
  double slow = fabs(q - c), fast = fabs(q + c), floor = 0.1 * c;
  if (slow < floor)
    slow = (slow * slow + floor * floor) / (2 * floor);
  if (fast < floor)
    fast = (fast * fast + floor * floor) / (2 * floor);
  double a = slow * (dp - rho * c * dq) / (2 * c * c), b = fast * (dp + rho * c * dq) / (2 * c * c);
  double e = fabs(q) * (r[0] - l[0] - dp / (c * c)), s = fabs(q) * rho;
  flux[0] = 0.5 * (l[0] * ql + r[0] * qr - a - b - e);
  flux[1] = 0.5 * (l[1] * ql + r[1] * qr + (pl + pr) * nx - a * (u - c * nx) - b * (u + c * nx) - e * u - s * (ur - ul - dq * nx));
  flux[2] = 0.5 * (l[2] * ql + r[2] * qr + (pl + pr) * ny - a * (v - c * ny) - b * (v + c * ny) - e * v - s * (vr - vl - dq * ny));
  flux[3] = 0.5 * (l[0] * hl * ql + r[0] * hr * qr - a * (h - c * q) - b * (h + c * q) - 0.5 * e * (u * u + v * v));
}

KERNEL void residual(int edges, const int *cells, const double *normal, const double *state, double *change) {
  for (int e = 0; e < edges; e++) {
    int left = cells[2 * e], right = cells[2 * e + 1];
    double flux[4], length = sqrt(normal[2 * e] * normal[2 * e] + normal[2 * e + 1] * normal[2 * e + 1]);
    roe(&state[4 * left], &state[4 * right], normal[2 * e] / length, normal[2 * e + 1] / length, flux);
    for (int k = 0; k < 4; k++) {
      change[4 * left + k] -= length * flux[k];
      change[4 * right + k] += length * flux[k];
    }
  }
}

void run(void) {
  int edges = extent(100000), count = edges / 2 + 300, calls = extent(20);
  int *cells = malloc(2 * edges * sizeof *cells);
  double *normal = doubles(2 * edges), *state = doubles(4 * count), *change = doubles(4 * count);
  for (int c = 0; c < count; c++)
    state[4 * c] += 2, state[4 * c + 3] += 9;
  for (int e = 0; e < edges; e++)
    cells[2 * e] = e / 2, cells[2 * e + 1] = e / 2 + (e % 2 ? 1 : 200 + e % 7);
  for (int call = 0; call < calls; call++)
    TIMED(residual(edges, cells, normal, state, change));
  free(cells);
}
