/* The best local alignment's score, with affine gaps and a table of pairs. */
#include "harness.h"

static int most(int a, int b) { return a > b ? a : b; }

KERNEL int align(int n, int m, const int *a, const int *b, const int *pairs, int *score, int *down) {
  int best = 0;
  for (int i = 0; i < n; i++) {
    int corner = 0, left = 0, across = 0;
    for (int j = 0; j < m; j++) {
      down[j] = most(down[j] - 1, score[j] - 11);
      across = most(across - 1, left - 11);
      left = most(most(corner + pairs[20 * a[i] + b[j]] - 5, 0), most(down[j], across));
      corner = score[j];
      score[j] = left;
      best = most(best, left);
    }
  }
  return best;
}

void run(void) {
  int n = extent(3000), m = extent(3200);
  int *a = ints(n, 20), *b = ints(m, 20), *pairs = ints(400, 9);
  int *score = ints(m, 1), *down = ints(m, 1), *result = ints(1, 1);
  TIMED(*result = align(n, m, a, b, pairs, score, down));
}
