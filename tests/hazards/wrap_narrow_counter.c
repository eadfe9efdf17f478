// RUN: %hazard | %verdicts
// CHECK: @cursor forced: fast and original; threads: fast and original.
// CHECK: @ring forced: original only; threads: original only.
// CHECK: @sign_flip forced: fast only; threads: fast only.

/* Hazard: 8- and 16-bit counters wrap inside the nest, so one cell is visited
 * more than once and a loop whose end is below its start still runs. */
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

static u32 A[300][256];
KERNEL void ring(u32 (*a)[256], int n, uint8_t from, uint8_t to) {
  for (uint8_t j = from; j != to; j++)
    for (int i = 1; i < n; i++)
      a[i][j] = a[i - 1][(uint8_t)(j + 1)] * 5 + j;
}
KERNEL void cursor(u32 (*a)[256], int n, int m, uint8_t start) {
  for (int i = 0; i < n; i++) {
    uint8_t c = start;
    for (int j = 0; j < m; j++, c++)
      a[c][i] = a[c][i] * 3 + j;
  }
}
KERNEL void sign_flip(u32 (*a)[256], int n, int m, int base) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      if ((int16_t)(base + i) < 0) a[i][j] += i; else a[i][j] ^= j;
}
HARNESS int main(void) {
  volatile int ns[] = {0, 1, 131, 256};
  volatile int e[][2] = {{0, 200}, {200, 100}, {255, 0}, {127, 129}, {9, 9}};
  volatile int bases[] = {0, 32700, 65500, -40, -32800};
  for (int s = 0; s < COUNT(ns); s++)
    for (int k = 0; k < 5; k++) {
      fill((u32 *)A, 300 * 256, k);
      ring(A, ns[s], e[k][0], e[k][1]);
      report("ring", s * 10 + k, A, sizeof A);
      cursor(A, ns[s], 100 + 50 * k, e[k][0]);
      report("cursor", s * 10 + k, A, sizeof A);
      sign_flip(A, ns[s], 201, bases[k]);
      report("sign_flip", s * 10 + k, A, sizeof A);
    }
}
