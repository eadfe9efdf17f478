/* The stress at each point of a metal: an elastic trial, and a return to the yield surface by Newton's method. */
#include "harness.h"

#include <math.h>

typedef struct {
  double stress[6], back[6], plastic;
} Point;

static double norm(const double *s) {
  double sum = 0;
  for (int i = 0; i < 6; i++)
    sum += (i < 3 ? 1 : 2) * s[i] * s[i];
  return sqrt(sum);
}

static double yield(double plastic, double *slope) {
  double fading = exp(-4 * fabs(plastic));
  *slope = 2 * fading + 0.1;
  return 3 + 0.5 * (1 - fading) + 0.1 * plastic;
}

static void update(Point *p, const double *strain, double shear, double bulk) {
  double trace = strain[0] + strain[1] + strain[2], shifted[6], slope;
  for (int i = 0; i < 6; i++)
    p->stress[i] += i < 3 ? bulk * trace + 2 * shear * (strain[i] - trace / 3) : shear * strain[i];
  double pressure = (p->stress[0] + p->stress[1] + p->stress[2]) / 3;
  for (int i = 0; i < 6; i++)
    shifted[i] = p->stress[i] - p->back[i] - (i < 3 ? pressure : 0);
  double size = norm(shifted), flow = 0;
  if (size <= yield(p->plastic, &slope))
    return;
  for (int step = 0; step < 20; step++) {
    double miss = size - 2 * shear * flow - yield(p->plastic + flow, &slope);
    if (fabs(miss) < 1e-10)
      break;
    flow += miss / (2 * shear + slope);
  }
  for (int i = 0; i < 6; i++) {
    p->stress[i] -= 2 * shear * flow * shifted[i] / size;
    p->back[i] += 0.05 * flow * shifted[i] / size;
  }
  p->plastic += flow;
}

KERNEL void stresses(int n, const double (*strain)[6], double shear, double bulk, Point *points) {
  for (int i = 0; i < n; i++)
    update(&points[i], strain[i], shear, bulk);
}

void run(void) {
  int n = extent(30000), calls = extent(10);
  double *strain = doubles(6 * n), *points = doubles(13 * n);
  for (int call = 0; call < calls; call++)
    TIMED(stresses(n, (double (*)[6])strain, 0.8, 1.7, (Point *)points));
}
