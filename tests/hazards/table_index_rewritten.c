// RUN: %hazard | %verdicts
// CHECK: @embed forced: original only; threads: original only.

/* Hazard: the first row of the result is part of the list of row numbers, so the nest corrects those
 * numbers before it uses them. Until then they lie beyond the table, which ends at an inaccessible page. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define KERNEL __attribute__((noinline))
#define HARNESS __attribute__((noinline, optnone))
enum { T = 200, D = 100, O = 100 };

/* Bytes that end exactly at an inaccessible page. */
HARNESS static void *fenced(size_t bytes) {
  size_t page = sysconf(_SC_PAGESIZE), body = (bytes + page - 1) / page * page;
  char *p = mmap(NULL, body + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (p == MAP_FAILED || mprotect(p, body, PROT_READ | PROT_WRITE)) exit(2);
  return p + body - bytes;
}
KERNEL void embed(int tokens, int dims, int outs, const int *ids, int **rows, int w[dims][outs], int **y) {
  for (int t = 0; t < tokens; t++)
    for (int o = 0; o < outs; o++)
      for (int d = 0; d < dims; d++) y[t][o] += rows[ids[t]][d] * w[d][o];
}
HARNESS int main(void) {
  static int ids[T], w[D][O], cells[4][D], out[T][O], *y[T];
  int **rows = fenced(4 * sizeof *rows);
  for (int r = 0; r < 4; r++) rows[r] = cells[r], cells[r][0] = 1;
  for (int t = 1; t < T; t++) ids[t] = t <= O ? 100 : 1, y[t] = out[t];
  for (int o = 0; o < O; o++) w[0][o] = -99;
  y[0] = ids + 1;
  embed(T, D, O, ids, rows, w, y);
  printf("%d %d\n", ids[5], out[5][5]);
}
