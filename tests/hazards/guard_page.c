// RUN: %hazard | %verdicts
// CHECK: @clamp forced: fast only; threads: fast only.
// CHECK: @edges forced: fast and original; threads: fast and original.
// CHECK: @product forced: fast only; threads: fast only.

/* Hazard: arrays begin or end exactly at an inaccessible page, and a
 * conditionally written one is read-only. Rounding up to full tiles, packing,
 * early loads and storing back an unchanged value all fault. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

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

HARNESS static u32 *fenced(size_t n, int at_end) {
  size_t page = sysconf(_SC_PAGESIZE), body = (n * 4 + page - 1) / page * page;
  char *p = mmap(NULL, body + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (p == MAP_FAILED || (body && mprotect(p + page, body, PROT_READ | PROT_WRITE))) exit(2);
  u32 *a = (u32 *)(p + page + (at_end ? body - n * 4 : 0));
  fill(a, n, n);
  return a;
}
HARNESS static void dump(const char *tag, int id, const u32 *p, size_t n) {
  report(tag, id, p, n * 4);
  if (n % 2) printf("%s %d last %u\n", tag, id, p[n - 1]);
}
KERNEL void product(long n, u32 *c, const u32 *a, const u32 *b) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}
KERNEL void edges(long n, u32 *d, const u32 *s) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      d[i * n + j] += (i > 0 ? s[(i - 1) * n + j] : 0) + (j + 1 < n ? s[i * n + j + 1] : 0);
}
KERNEL void clamp(long n, u32 *d, u32 top) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      if (d[i * n + j] > top) d[i * n + j] = top;
}
HARNESS int main(void) {
  volatile long ns[] = {0, 1, 33, 101, 128};
  for (int s = 0; s < COUNT(ns); s++)
    for (int e = 0; e < 2; e++) {
      long n = ns[s];
      u32 *a = fenced(n * n, e), *b = fenced(n * n, e), *c = fenced(n * n, e);
      product(n, c, a, b);
      dump("product", s * 10 + e, c, n * n);
      edges(n, a, b);
      dump("edges", s * 10 + e, a, n * n);
      clamp(n, b, 1u << 28);
      if (!e && n && mprotect(b, n * n * 4, PROT_READ)) return 2;
      clamp(n, b, 1u << 28);
      dump("clamp", s * 10 + e, b, n * n);
    }
}
