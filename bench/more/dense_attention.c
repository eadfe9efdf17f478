/* Scores, a softmax along each row, and a weighted sum. */
#include "harness.h"
#include <math.h>

KERNEL void attend(int n, int d, float q[n][d], float k[n][d], float v[n][d], float s[n][n], float out[n][d]) {
  for (int i = 0; i < n; i++) {
    float total = 0;
    for (int j = 0; j < n; j++) {
      float dot = 0;
      for (int x = 0; x < d; x++)
        dot += q[i][x] * k[j][x];
      s[i][j] = expf(dot / d);
      total += s[i][j];
    }
    for (int x = 0; x < d; x++) {
      float sum = 0;
      for (int j = 0; j < n; j++)
        sum += s[i][j] * v[j][x];
      out[i][x] = sum / total;
    }
  }
}

void run(void) {
  int n = extent(1024), d = extent(128);
  void *q = floats(n * d), *k = floats(n * d), *v = floats(n * d), *s = floats(n * n), *out = floats(n * d);
  TIMED(attend(n, d, q, k, v, s, out));
}
