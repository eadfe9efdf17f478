// RUN: %hazard | %verdicts
// CHECK: @body forced: not transformed; threads: not transformed.
// CHECK: @pipeline forced: fast only; threads: fast only.

/* Hazard: compile time. A long straight-line body has dozens of accesses to
 * the same arrays at offsets that are run-time parameters, so dependence and
 * overlap analysis split into very many cases. */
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

static u32 M[3][160][160];
#define STEP(x, y, p, q, c) x[i + p][j + c] += y[i + c][j + q] * 3 + x[i + q][j + p];
#define GROUP(p, q, r) STEP(a, b, p, q, 0) STEP(b, c, q, r, 1) STEP(c, a, r, p, 2) STEP(a, c, q, p, 3)
KERNEL void body(u32 (*restrict a)[160], u32 (*restrict b)[160], u32 (*restrict c)[160], long n,
                 long p0, long p1, long p2, long p3, long p4, long p5, long p6, long p7) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      GROUP(p0, p1, p2) GROUP(p3, p4, p5) GROUP(p6, p7, p0) GROUP(p1, p3, p6)
      GROUP(p2, p4, p7) GROUP(p5, p0, p3) GROUP(p7, p2, p1) GROUP(p4, p6, p5)
    }
}
#define SWEEP(x, y, d)                 \
  for (long i = 1; i < n; i++)         \
    for (long j = 1; j < n; j++) x[i][j] += y[i - 1][j + d] + y[i + d][j - 1] * 3 + y[i + 1][j + 1];
#define ROUND(d) SWEEP(a, b, d) SWEEP(b, c, d) SWEEP(c, a, d)
KERNEL void pipeline(u32 (*restrict a)[160], u32 (*restrict b)[160], u32 (*restrict c)[160], long n, long steps) {
  for (long t = 0; t < steps; t++) { ROUND(0) ROUND(1) ROUND(2) ROUND(3) ROUND(4) ROUND(5) ROUND(6) ROUND(7) }
}
HARNESS int main(void) {
  volatile long ns[] = {0, 1, 101, 140}, one = 1;
  for (int s = 0; s < COUNT(ns); s++)
    for (long k = 0; k < 2; k++) {
      long u = k * one;
      fill((u32 *)M, 3 * 160 * 160, s);
      body(M[0], M[1], M[2], ns[s], u, 2 * u, 3 * u, 5 * u, 7 * u, 11 * u, 13 * u, 17 * u);
      report("body", s * 10 + k, M, sizeof M);
      pipeline(M[0], M[1], M[2], ns[s], 1 + u);
      report("pipeline", s * 10 + k, M, sizeof M);
    }
}
