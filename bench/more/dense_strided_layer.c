/* A 5x5 convolution layer with a stride of two. */
#include "harness.h"

KERNEL void layer(int outs, int ins, int h, int w, float y[outs][h][w], float x[ins][2 * h + 4][2 * w + 4],
                  float f[outs][ins][5][5]) {
  for (int o = 0; o < outs; o++)
    for (int r = 0; r < h; r++)
      for (int c = 0; c < w; c++)
        for (int i = 0; i < ins; i++)
          for (int u = 0; u < 5; u++)
            for (int v = 0; v < 5; v++)
              y[o][r][c] += x[i][2 * r + u][2 * c + v] * f[o][i][u][v];
}

void run(void) {
  int outs = extent(48), ins = extent(32), h = extent(64), w = extent(72);
  void *y = floats(outs * h * w), *x = floats(ins * (2 * h + 4) * (2 * w + 4)), *f = floats(outs * ins * 25);
  TIMED(layer(outs, ins, h, w, y, x, f));
}
