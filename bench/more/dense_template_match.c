/* Squared differences between an image and a patch, at every place. */
#include "harness.h"

KERNEL void match(int h, int w, int side, float score[h][w], float image[h + side][w + side], float patch[side][side]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      score[y][x] = 0;
      for (int u = 0; u < side; u++)
        for (int v = 0; v < side; v++) {
          float gap = image[y + u][x + v] - patch[u][v];
          score[y][x] += gap * gap;
        }
    }
}

void run(void) {
  int h = extent(700), w = extent(900), side = extent(21);
  void *score = floats(h * w), *image = floats((h + side) * (w + side)), *patch = floats(side * side);
  TIMED(match(h, w, side, score, image, patch));
}
