// RUN: %hazard | %verdicts
// CHECK: @assumed forced: fast only; threads: fast only.
// CHECK: @bounded forced: fast and original; threads: fast and original.
// CHECK: @guarded forced: fast only; threads: fast only.

/* Hazard: a truncated or zero-extended value decides whether a statement runs.
 * The assumption "this cast loses nothing" must hold where the condition is
 * evaluated, not merely where the guarded statement runs; true assumptions
 * supplied by the program must not hide it. */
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

static u32 A[200][200];
KERNEL void guarded(u32 (*a)[200], int n, long p) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      a[i][j] += 1;
      if ((int8_t)(p + i) > j) a[i][j] *= 3;
    }
}
KERNEL void bounded(u32 (*a)[200], int n, long p) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < (int8_t)(p + j); i++)
      a[i][j] = a[i][j] * 5 + i;
}
KERNEL void assumed(u32 (*a)[200], int n, uint64_t p, uint64_t q) {
  __builtin_assume(n <= 200);
  __builtin_assume(q != 1);
  for (int j = 0; j < n; j++)
    for (short i = (short)(p > q ? p : q); i < n; i += 3)
      if (i >= 0) a[i][j] = a[i][j] * 7 + j;
}
HARNESS int main(void) {
  volatile int ns[] = {0, 1, 101, 200};
  volatile long ps[] = {0, 20, -100, -200, -400, 300, 65536 + 5, -65536 + 7};
  for (int s = 0; s < COUNT(ns); s++)
    for (int k = 0; k < COUNT(ps); k++) {
      fill((u32 *)A, 200 * 200, k);
      guarded(A, ns[s], ps[k]);
      report("guarded", s * 10 + k, A, sizeof A);
      fill((u32 *)A, 200 * 200, k);
      bounded(A, ns[s], ps[k]);
      report("bounded", s * 10 + k, A, sizeof A);
      fill((u32 *)A, 200 * 200, k);
      assumed(A, ns[s], ps[k], 2);
      report("assumed", s * 10 + k, A, sizeof A);
    }
}
