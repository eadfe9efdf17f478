// RUN: %hazard | %verdicts
// CHECK: @embed forced: fast only; threads: fast only.

/* Hazard: a directory of rows is reserved address space, of which only the pages in use are accessible.
 * The nest picks rows by numbers that are data, on either side of an unused page. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define KERNEL __attribute__((noinline))
#define HARNESS __attribute__((noinline, optnone))
enum { T = 200, D = 100, O = 100 };

HARNESS static double *numbers(size_t n) {
  double *p = malloc(n * sizeof *p);
  for (size_t i = 0; i < n; i++) p[i] = i % 13;
  return p;
}
KERNEL void embed(int tokens, int dims, int outs, const int *ids, double **rows, double w[dims][outs],
                  double y[tokens][outs]) {
  for (int t = 0; t < tokens; t++)
    for (int o = 0; o < outs; o++)
      for (int d = 0; d < dims; d++) y[t][o] += rows[ids[t]][d] * w[d][o];
}
HARNESS int main(void) {
  size_t page = sysconf(_SC_PAGESIZE), far = 2 * page / sizeof(double *);
  double **rows = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (rows == MAP_FAILED || mprotect(rows, page, PROT_READ | PROT_WRITE) ||
      mprotect(rows + far, page, PROT_READ | PROT_WRITE))
    return 2;
  double *w = numbers(D * O), *y = numbers(T * O);
  int ids[T];
  rows[3] = numbers(D), rows[far] = numbers(D);
  for (int t = 0; t < T; t++) ids[t] = t % 2 ? 3 : far;
  embed(T, D, O, ids, rows, (void *)w, (void *)y);
  printf("%g %g\n", y[1], y[T * O - 1]);
}
