/* An edit distance, with one row that is used again and again. */
#include "harness.h"

static int least(int a, int b) { return a < b ? a : b; }

KERNEL int edits(int n, int m, const uint8_t *a, const uint8_t *b, int *row) {
  for (int j = 0; j <= m; j++)
    row[j] = j;
  for (int i = 1; i <= n; i++) {
    int corner = row[0];
    row[0] = i;
    for (int j = 1; j <= m; j++) {
      int above = row[j];
      row[j] = least(least(above, row[j - 1]) + 1, corner + (a[i - 1] != b[j - 1]));
      corner = above;
    }
  }
  return row[m];
}

void run(void) {
  int n = extent(4000), m = extent(4200);
  uint8_t *a = bytes(n), *b = bytes(m);
  int *row = ints(m + 1, 1), *result = ints(1, 1);
  TIMED(*result = edits(n, m, a, b, row));
}
