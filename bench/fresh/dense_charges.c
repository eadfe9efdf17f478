/* The potential at each probe from all charges, kept as structures. */
#include "harness.h"
#include <math.h>

typedef struct {
  float x, y, z, q;
} Charge;

KERNEL void potential(int probes, int n, Charge *probe, const Charge *charge) {
  for (int p = 0; p < probes; p++) {
    float sum = 0;
    for (int c = 0; c < n; c++) {
      float dx = probe[p].x - charge[c].x, dy = probe[p].y - charge[c].y, dz = probe[p].z - charge[c].z;
      sum += charge[c].q / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
    }
    probe[p].q = sum;
  }
}

void run(void) {
  int probes = extent(8000), n = extent(6000);
  void *probe = floats(4 * probes), *charge = floats(4 * n);
  TIMED(potential(probes, n, probe, charge));
}
