// RUN: %hazard | %verdicts
// CHECK: @mirrored forced: fast and original; threads: fast and original.
// CHECK: @transpose_add forced: fast and original; threads: fast and original.
// CHECK: @two_passes forced: fast and original; threads: fast and original.

/* Hazard: pointer arguments overlap fully, by a shifted row, or by just their
 * first or last element. The no-overlap check must be exact at both ends, also
 * for arrays walked backwards. */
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

static u32 M[130000];
KERNEL void transpose_add(u32 *d, const u32 *s, long n) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) d[j * n + i] += s[i * n + j] * 3;
}
KERNEL void mirrored(u32 *d, const u32 *s_last, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) d[i * n + j] += s_last[-i * n - j] * 5;
}
KERNEL void two_passes(u32 *t, u32 *d, const u32 *s, long n) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) t[i * n + j] = s[i * n + j] + 1;
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) d[i * n + j] ^= t[i * n + j] * 7;
}
HARNESS int main(void) {
  volatile long ns[] = {0, 1, 101, 160};
  u32 *mid = M + 60000;
  for (int s = 0; s < COUNT(ns); s++) {
    long n = ns[s], z = n * n;
    long off[] = {z, -z, z - 1, 1 - z, 0, 1, -1, n + 1};
    fill(M, COUNT(M), s);
    for (int k = 0; k < COUNT(off); k++) {
      transpose_add(mid, mid + off[k], n);
      report("transpose_add", s * 10 + k, M, sizeof M);
      mirrored(mid, mid + off[k] + z - 1, n);
      report("mirrored", s * 10 + k, M, sizeof M);
      two_passes(mid + off[k], mid, M, n);
      report("two_passes", s * 10 + k, M, sizeof M);
    }
  }
}
