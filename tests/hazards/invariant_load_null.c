// RUN: %hazard | %verdicts
// CHECK: @by_data forced: fast only; threads: fast only.
// CHECK: @chained forced: fast and original; threads: fast and original.
// CHECK: @scale forced: fast only; threads: fast only.

/* Hazard: a loop-invariant load is only executed when the trip count is
 * positive or a condition holds. Its pointer is null otherwise, so neither
 * hoisting nor a run-time check may touch it. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL __attribute__((noinline))
#define HARNESS __attribute__((noinline, optnone))
#define COUNT(a) ((int)(sizeof(a) / sizeof((a)[0])))
typedef uint32_t u32;

HARNESS static void fill(u32 *p, size_t n, u32 s) {
  while (n--) *p++ = (s = s * 1664525u + 1013904223u) >> 3;
}
/* Prints the hash of a block whose size is a multiple of eight bytes. */
HARNESS static void report(const char *tag, int id, const void *p, size_t bytes) {
  uint64_t h = 1, w;
  for (size_t i = 0; i + 8 <= bytes; i += 8) {
    memcpy(&w, (const char *)p + i, 8);
    h = (h ^ w) * 0x100000001b3u;
    h ^= h >> 29;
  }
  printf("%s %d %016llx\n", tag, id, (unsigned long long)h);
}

struct plane { long rows; u32 (*cell)[200]; };
static u32 A[200][200], B[200][200];
KERNEL void scale(u32 (*a)[200], int n, int m, const u32 *f) {
  for (int j = 0; j < n; j++) {
    a[0][j] += 1;
    for (int i = 0; i < m; i++) a[i][j] = a[i][j] * 3 + *f;
  }
}
KERNEL void chained(u32 (*a)[200], int n, int from, struct plane *const *p) {
  for (int j = 0; j < n; j++) {
    for (int i = 0; i < n; i++) a[i][j] ^= i;
    if (j >= from)
      for (long i = 0; i < (*p)->rows; i++) a[i][j] += (*p)->cell[i][j];
  }
}
KERNEL void by_data(u32 (*a)[200], int n, u32 floor, const u32 *f) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if (a[i][j] > floor) a[i][j] -= *f;
}
HARNESS int main(void) {
  volatile int ns[] = {0, 1, 131, 200};
  u32 f = 17;
  struct plane full = {177, B}, empty = {0, NULL}, *pf = &full, *pe = &empty, *pn = NULL;
  for (int s = 0; s < COUNT(ns); s++) {
    int n = ns[s];
    fill((u32 *)A, 200 * 200, 1);
    fill((u32 *)B, 200 * 200, 2);
    scale(A, n, n, n ? &f : NULL);
    scale(A, n, 0, NULL);
    scale(A, n, -5, NULL);
    report("scale", s, A, sizeof A);
    chained(A, n, 3, &pf);
    chained(A, n, 0, &pe);
    chained(A, n, n, &pn);
    chained(A, n, n, NULL);
    report("chained", s, A, sizeof A);
    by_data(A, n, 1u << 28, &f);
    by_data(A, n, UINT32_MAX, NULL);
    report("by_data", s, A, sizeof A);
  }
  report("B", 0, B, sizeof B);
}
