// RUN: %hazard | %verdicts
// CHECK: @bounds forced: fast only; threads: fast only.
// CHECK: @conditions forced: fast only; threads: fast only.
// CHECK: @subscripts forced: fast only; threads: fast only.

/* Hazard: division and remainder round toward zero while shifts and masks
 * round down. They differ for negative operands, in subscripts, bounds and
 * conditions alike. */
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

static u32 A[300][300];
KERNEL void subscripts(u32 (*a)[300], int lo, int hi) {
  for (int j = lo; j < hi; j++)
    for (int i = lo; i < hi; i++)
      a[150 + i / 2][150 + j] += a[150 + (i >> 1)][150 + j % 3] * 3;
}
KERNEL void bounds(u32 (*a)[300], int lo, int hi) {
  for (int j = lo; j < hi; j++)
    for (int i = j / 3; i <= hi / -4 + 60; i++)
      a[150 + i][150 + j] = a[150 + i][150 + j] * 5 + 1;
}
KERNEL void conditions(u32 (*a)[300], int lo, int hi) {
  for (int j = lo; j < hi; j++)
    for (int i = lo; i < hi; i++) {
      if ((i + j) % 2 == 1) a[150 + i][150 + j] += 7;
      if (i % 3 == -2) a[150 + i][150 + j] *= 3;
    }
}
HARNESS int main(void) {
  volatile int r[][2] = {{0, 0}, {0, 1}, {-1, 0}, {0, 149}, {-149, 149}, {-147, -3}, {9, -9}};
  for (int k = 0; k < COUNT(r); k++) {
    fill((u32 *)A, 300 * 300, k);
    subscripts(A, r[k][0], r[k][1]);
    report("subscripts", k, A, sizeof A);
    bounds(A, r[k][0], r[k][1]);
    report("bounds", k, A, sizeof A);
    conditions(A, r[k][0], r[k][1]);
    report("conditions", k, A, sizeof A);
  }
}
