/* The cheapest path through the states of a chain, step by step. */
#include "harness.h"

KERNEL void decode(int steps, int n, float best[steps + 1][n], const float move[n][n], const float emit[steps][n]) {
  for (int t = 0; t < steps; t++)
    for (int to = 0; to < n; to++) {
      float least = 1e30f;
      for (int from = 0; from < n; from++)
        if (best[t][from] + move[from][to] < least)
          least = best[t][from] + move[from][to];
      best[t + 1][to] = least + emit[t][to];
    }
}

void run(void) {
  int steps = extent(2000), n = extent(250);
  void *best = floats((steps + 1) * n), *move = floats(n * n), *emit = floats(steps * n);
  TIMED(decode(steps, n, best, move, emit));
}
