// RUN: %hazard | %verdicts
// CHECK: @embed forced: fast only; threads: fast only.

/* Hazard: 25 rows are laid out ten to a line, so the last line of the table is half full, and the table
 * ends at an inaccessible page. Each row is picked by a line and a column that are both data. */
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
HARNESS static double *numbers(size_t n) {
  double *p = malloc(n * sizeof *p);
  for (size_t i = 0; i < n; i++) p[i] = i % 13;
  return p;
}
KERNEL void embed(int tokens, int dims, int outs, long width, const int *line, const int *column, double **rows,
                  double w[dims][outs], double y[tokens][outs]) {
  for (int t = 0; t < tokens; t++)
    for (int o = 0; o < outs; o++)
      for (int d = 0; d < dims; d++) y[t][o] += rows[line[t] * width + column[t]][d] * w[d][o];
}
HARNESS int main(void) {
  double **rows = fenced(25 * sizeof *rows), *w = numbers(D * O), *y = numbers(T * O);
  int line[T], column[T];
  for (int r = 0; r < 25; r++) rows[r] = numbers(D);
  for (int t = 0; t < T; t++) line[t] = t % 25 / 10, column[t] = t % 25 % 10;
  embed(T, D, O, 10, line, column, rows, (void *)w, (void *)y);
  printf("%g %g\n", y[1], y[T * O - 1]);
}
