/* Conway's life, with neighbours found by remainders. */
#include "harness.h"

KERNEL void generation(int h, int w, uint8_t next[h][w], const uint8_t now[h][w]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int around = -(now[y][x] & 1);
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
          around += now[(y + dy + h) % h][(x + dx + w) % w] & 1;
      next[y][x] = around == 3 || (around == 2 && (now[y][x] & 1));
    }
}

void run(void) {
  int steps = extent(20), h = extent(600), w = extent(800);
  void *a = bytes(h * w), *b = bytes(h * w);
  start_clock();
  for (int t = 0; t < steps; t++)
    generation(h, w, b, a), generation(h, w, a, b);
  stop_clock();
}
