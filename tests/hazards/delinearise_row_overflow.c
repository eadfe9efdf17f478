// RUN: %hazard | %verdicts
// CHECK: @cube forced: fast and original; threads: fast and original.
// CHECK: @fixed forced: fast and original; threads: fast and original.
// CHECK: @flat forced: fast and original; threads: fast and original.
// CHECK: @two_pitches forced: fast and original; threads: fast and original.

/* Hazard: a flat subscript i*ld+j is not two independent subscripts when the
 * column range exceeds the row length, starts below zero, or the row length is
 * zero or negative. */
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

static u32 M[100000];
KERNEL void flat(u32 *a, long n, long j0, long j1, long ld) {
  for (long j = j0; j < j1; j++)
    for (long i = 0; i < n; i++) a[i * ld + j] = a[i * ld + j] * 3 + (u32)i;
}
KERNEL void fixed(u32 *a, int n, int m) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) a[i * 128 + j] = a[i * 128 + j] * 5 + j;
}
KERNEL void two_pitches(u32 *a, int n, int ld1, int ld2) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i * ld1 + j] += a[i * ld2 + j] * 7;
}
KERNEL void cube(u32 *a, long n, long p, long q) {
  for (long k = 0; k < n; k++)
    for (long j = 0; j < n; j++)
      for (long i = 0; i < n; i++) a[(i * p + j) * q + k] = a[(i * p + j) * q + k] * 3 + (u32)j;
}
HARNESS int main(void) {
  volatile long v[][4] = {{0, 0, 0, 0}, {1, 0, 1, 1}, {199, 0, 199, 200}, {200, 0, 200, 200}, {200, 0, 201, 200},
      {200, 0, 200, 77}, {200, -9, 195, 200}, {200, 0, 200, 0}, {200, 0, 200, -200}, {200, 0, 200, -63}};
  volatile long c[][3] = {{0, 1, 1}, {1, 1, 1}, {35, 35, 35}, {35, 34, 35}, {35, 35, 33}, {35, -20, -20}};
  for (int k = 0; k < COUNT(v); k++) {
    fill(M, COUNT(M), k);
    flat(M + 50000, v[k][0], v[k][1], v[k][2], v[k][3]);
    report("flat", k, M, sizeof M);
    fixed(M, v[k][0], k % 2 ? v[k][2] : 128);
    report("fixed", k, M, sizeof M);
    two_pitches(M + 50000, v[k][0], 200, v[k][3]);
    report("two_pitches", k, M, sizeof M);
  }
  for (int k = 0; k < COUNT(c); k++) {
    cube(M + 50000, c[k][0], c[k][1], c[k][2]);
    report("cube", k, M, sizeof M);
  }
}
