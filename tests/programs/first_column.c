// The first statement runs only in the first column, and must not decide whether a call is large enough.
// REQUIRES: sse2
// RUN: %facet-cc -O3 -march=x86-64-v3 --facet-print-plan -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: { S0[i0, 0] :
// CHECK: worth it from {{[0-9]+}} points of S1

void seams(int w, int h, const float *energy, float *least, int *from) {
  for (int y = 1; y < h; y++)
    for (int x = 0; x < w; x++) {
      int best = x;
      for (int d = -1; d <= 1; d++) {
        int c = x + d;
        if (c >= 0 && c < w && least[(y - 1) * w + c] < least[(y - 1) * w + best])
          best = c;
      }
      from[y * w + x] = best;
      least[y * w + x] = energy[y * w + x] + least[(y - 1) * w + best];
    }
}
