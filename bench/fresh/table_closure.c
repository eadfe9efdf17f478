/* Which nodes of a graph reach which. */
#include "harness.h"

KERNEL void close_over(int n, uint8_t reach[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        reach[i][j] |= reach[i][k] & reach[k][j];
}

void run(void) {
  int n = extent(900);
  void *reach = bytes(n * n);
  TIMED(close_over(n, reach));
}
