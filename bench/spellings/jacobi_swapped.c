/* Flat buffers that change places after each step. */
#include "harness.h"

KERNEL void smooth(int steps, int h, int w, double *from, double *to) {
  for (int t = 0; t < steps; t++) {
    for (int y = 1; y < h - 1; y++)
      for (int x = 1; x < w - 1; x++) {
        int at = y * w + x;
        to[at] = 0.25 * (from[at - 1] + from[at + 1] + from[at - w] + from[at + w]);
      }
    double *old = from;
    from = to;
    to = old;
  }
}

void run(void) {
  int steps = extent(60), h = extent(2200), w = extent(2100);
  double *u = doubles(h * w), *v = doubles(h * w);
  TIMED(smooth(steps, h, w, u, v));
}
