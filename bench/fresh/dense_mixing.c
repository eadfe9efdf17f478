/* Mixes a few interleaved channels of sound into a few others. */
#include "harness.h"

KERNEL void mix(int frames, int ins, int outs, float *out, const float *in, const float *gain) {
  for (int f = 0; f < frames; f++)
    for (int o = 0; o < outs; o++) {
      float sum = 0;
      for (int i = 0; i < ins; i++)
        sum += gain[o * ins + i] * in[f * ins + i];
      out[f * outs + o] = sum;
    }
}

void run(void) {
  int calls = extent(40), frames = extent(48000), ins = extent(8), outs = extent(6);
  float *out = floats(frames * outs), *in = floats(frames * ins), *gain = floats(ins * outs);
  start_clock();
  for (int call = 0; call < calls; call++)
    mix(frames, ins, outs, out, in, gain);
  stop_clock();
}
