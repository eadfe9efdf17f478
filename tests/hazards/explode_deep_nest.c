// RUN: %hazard | %verdicts
// CHECK: @coupled forced: fast only; threads: fast only.
// CHECK: @simplex forced: fast only; threads: fast only.

/* Hazard: compile time. Nests nine and ten loops deep, with coupled subscripts
 * and bounds that depend on outer counters, make scheduling and bound
 * generation grow steeply with depth. */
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

static u32 M[3][64][64];
#define FOR(v, lo, hi) for (long v = lo; v < hi; v++)
KERNEL void coupled(u32 (*restrict x)[64], u32 (*restrict y)[64], u32 (*restrict z)[64], long n, long m) {
  FOR(a, 0, n) FOR(b, 0, n) FOR(c, 0, m) FOR(d, 0, m) FOR(e, 0, m)
    FOR(f, 0, m) FOR(g, 0, m) FOR(h, 0, m) FOR(i, 0, m) FOR(j, 0, m)
      x[a + c + e + g + i][b + d + f + h + j] += y[a + d + g + j][b + e + h] * z[c + f + i][a + b + j];
}
KERNEL void simplex(u32 (*restrict x)[64], u32 (*restrict y)[64], long n) {
  FOR(a, 0, n) FOR(b, a, n) FOR(c, b, n) FOR(d, c, n) FOR(e, d, n)
    FOR(f, e, n) FOR(g, f, n) FOR(h, g, n) {
      y[a + d][b + h] ^= x[c + g][e + f];
      FOR(i, h, n) x[a + e + i][b + f] += y[c + g][d + h] * 3 + x[i][a];
    }
}
HARNESS int main(void) {
  volatile long v[][2] = {{0, 0}, {1, 1}, {9, 0}, {11, 2}, {5, 3}};
  for (int k = 0; k < COUNT(v); k++) {
    fill((u32 *)M, 3 * 64 * 64, k);
    coupled(M[0], M[1], M[2], v[k][0], v[k][1]);
    report("coupled", k, M, sizeof M);
    simplex(M[0], M[1], v[k][0]);
    report("simplex", k, M, sizeof M);
  }
}
