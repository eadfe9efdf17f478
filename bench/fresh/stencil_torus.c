/* Diffusion on a torus, whose edges wrap round. */
#include "harness.h"

KERNEL void diffuse(int h, int w, float out[h][w], const float in[h][w]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int up = y == 0 ? h - 1 : y - 1, down = y == h - 1 ? 0 : y + 1;
      int left = x == 0 ? w - 1 : x - 1, right = x == w - 1 ? 0 : x + 1;
      out[y][x] = 0.6f * in[y][x] + 0.1f * (in[up][x] + in[down][x] + in[y][left] + in[y][right]);
    }
}

void run(void) {
  int steps = extent(60), h = extent(500), w = extent(700);
  void *a = floats(h * w), *b = floats(h * w);
  start_clock();
  for (int t = 0; t < steps; t++)
    diffuse(h, w, b, a), diffuse(h, w, a, b);
  stop_clock();
}
