/* A convolution layer, channels last, with a window whose size is known only at run time. */
#include "harness.h"

KERNEL void layer(int h, int w, int ins, int outs, int side, float *y, const float *x, const float *f) {
  for (int r = 0; r < h; r++)
    for (int c = 0; c < w; c++)
      for (int o = 0; o < outs; o++) {
        float sum = 0;
        for (int dr = 0; dr < side; dr++)
          for (int dc = 0; dc < side; dc++)
            for (int i = 0; i < ins; i++)
              sum += x[((r + dr) * (w + side) + c + dc) * ins + i] * f[((dr * side + dc) * ins + i) * outs + o];
        y[(r * w + c) * outs + o] = sum > 0 ? sum : 0;
      }
}

void run(void) {
  int h = extent(56), w = extent(58), ins = extent(64), outs = extent(96), side = extent(3);
  float *y = floats(h * w * outs), *x = floats((h + side) * (w + side) * ins), *f = floats(side * side * ins * outs);
  TIMED(layer(h, w, ins, outs, side, y, x, f));
}
