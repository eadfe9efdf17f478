// RUN: %hazard | %verdicts
// CHECK: @update forced: fast and original; threads: fast and original.

/* Hazard: arrays described at run time by base, lower bounds, extents and byte
 * strides. Strides may be non-unit, negative, zero or transposed, and two
 * views may interleave in the same storage. */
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

struct view { char *base; struct { long lower, extent, stride; } dim[2]; };
#define AT(v, i, j) (*(u32 *)((v)->base + ((i) - (v)->dim[0].lower) * (v)->dim[0].stride + \
                                          ((j) - (v)->dim[1].lower) * (v)->dim[1].stride))
static u32 M[140000];
KERNEL void update(const struct view *d, const struct view *s) {
  for (long i = d->dim[0].lower; i < d->dim[0].lower + d->dim[0].extent; i++)
    for (long j = d->dim[1].lower; j < d->dim[1].lower + d->dim[1].extent; j++)
      AT(d, i, j) = AT(d, i, j) * 3 + AT(s, i, j);
}
HARNESS int main(void) {
  volatile long ns[] = {-2, 0, 1, 101, 150};
  /* start, first stride, second stride of each view, in elements */
  volatile long v[][6] = {{0, 1, 150, 70000, 1, 150}, {0, 150, 1, 70000, 1, 150}, {0, 2, 300, 1, 2, 300},
      {30000, -1, -150, 70000, 1, 150}, {0, 1, 150, 70000, 0, 0}, {0, 1, 150, 0, 150, 1},
      {0, 1, 1, 70000, 1, 150}, {0, 0, 1, 70000, 1, 150}, {0, 1, 150, 22499, -1, -150}};
  for (int s = 0; s < COUNT(ns); s++) {
    fill(M, COUNT(M), s);
    for (int k = 0; k < COUNT(v); k++) {
      long n = ns[s];
      struct view d = {(char *)(M + v[k][0]), {{1, n, v[k][1] * 4}, {-7, n, v[k][2] * 4}}};
      struct view t = {(char *)(M + v[k][3]), {{1, n, v[k][4] * 4}, {-7, n, v[k][5] * 4}}};
      update(&d, &t);
      report("update", s * 10 + k, M, sizeof M);
    }
  }
}
