// RUN: %hazard | %verdicts
// CHECK: @carried_pair forced: fast and original; threads: fast and original.
// CHECK: @conditional_store forced: fast only; threads: fast only.
// CHECK: @old_value_read forced: fast only; threads: fast only.

/* Hazard: keeping an accumulator in the array cell it is finally stored to.
 * That is wrong when the store is conditional, when the cell's old value is
 * still read, or when the inner loop runs zero times. */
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

typedef u32 (*rows)[128];
static u32 M[3][128][128];
KERNEL void conditional_store(rows c, rows a, rows b, int n, int m, int keep) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      u32 s = 1;
      for (int k = 0; k < m; k++) s += a[i][k] * b[k][j];
      if (j >= keep && (s & 1)) c[i][j] = s;
    }
}
KERNEL void old_value_read(rows c, rows a, int n, int m) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      u32 s = 0;
      for (int k = 0; k < m; k++) s += a[i][k] * c[k][j];
      c[i][j] = s;
    }
}
KERNEL void carried_pair(rows c, rows a, int n, int m) {
  u32 x = 1, y = 2;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      for (int k = 0; k < m; k++) { u32 t = x; x = y + a[k][j]; y = t; }
      c[i][j] = y;
    }
}
HARNESS int main(void) {
  volatile int v[][2] = {{0, 5}, {1, 1}, {101, 0}, {101, -3}, {101, 1}, {101, 103}, {128, 128}};
  for (int k = 0; k < COUNT(v); k++) {
    fill((u32 *)M, 3 * 128 * 128, k);
    conditional_store(M[0], M[1], M[2], v[k][0], v[k][1], 7);
    report("conditional_store", k, M, sizeof M);
    old_value_read(M[0], M[1], v[k][0], v[k][1]);
    report("old_value_read", k, M, sizeof M);
    carried_pair(M[0], M[k == 5 ? 0 : 1], v[k][0], v[k][1]);
    report("carried_pair", k, M, sizeof M);
  }
}
