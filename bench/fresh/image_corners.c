/* Harris's measure of corners: gradients, and then their products summed over a window. */
#include "harness.h"

KERNEL void corners(int h, int w, float score[h][w], float gx[h][w], float gy[h][w], const float in[h][w]) {
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++) {
      gx[y][x] = in[y][x + 1] - in[y][x - 1];
      gy[y][x] = in[y + 1][x] - in[y - 1][x];
    }
  for (int y = 3; y < h - 3; y++)
    for (int x = 3; x < w - 3; x++) {
      float xx = 0, xy = 0, yy = 0;
      for (int v = -2; v <= 2; v++)
        for (int u = -2; u <= 2; u++) {
          xx += gx[y + v][x + u] * gx[y + v][x + u];
          xy += gx[y + v][x + u] * gy[y + v][x + u];
          yy += gy[y + v][x + u] * gy[y + v][x + u];
        }
      score[y][x] = xx * yy - xy * xy - 0.04f * (xx + yy) * (xx + yy);
    }
}

void run(void) {
  int h = extent(1500), w = extent(2000);
  void *score = floats(h * w), *gx = floats(h * w), *gy = floats(h * w), *in = floats(h * w);
  TIMED(corners(h, w, score, gx, gy, in));
}
