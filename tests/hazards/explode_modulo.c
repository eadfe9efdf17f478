// RUN: %hazard | %verdicts
// CHECK: @scattered forced: fast only; threads: fast only.
// CHECK: @sieved forced: fast only; threads: fast only.

/* Hazard: compile time. Every remainder or quotient in a subscript or
 * condition adds an integer unknown, and several with coprime divisors make
 * exact dependence tests and generated bounds very expensive. */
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

static u32 A[200][200], B[200][200];
KERNEL void scattered(u32 (*restrict a)[200], u32 (*restrict b)[200], int n, int p) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      a[(3 * i + j) % 97][(i + 5 * j + p) % 89] += b[(i + j) % 83][(7 * i + p) % 79] * 3;
      b[(i + 2 * j) % 73][(i / 3 + j) % 71] ^= a[(11 * j + i / 5) % 67][(i + j / 7) % 61];
    }
}
KERNEL void sieved(u32 (*restrict a)[200], u32 (*restrict b)[200], int n, int p) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      if ((i + j) % 3 == 0) a[i][j] += b[j][i];
      if ((i + 2 * j + p) % 5 == 1) b[i][j] += a[i / 2][j];
      if ((3 * i + j) % 7 < 3) a[i][j / 3] ^= b[i][j];
      if ((i + 4 * j) % 11 > 6) b[i / 5][j] -= a[i][j];
    }
}
HARNESS int main(void) {
  volatile int ns[] = {0, 1, 131, 200}, ps[] = {0, 13};
  for (int s = 0; s < COUNT(ns); s++)
    for (int k = 0; k < COUNT(ps); k++) {
      fill((u32 *)A, 200 * 200, 1);
      fill((u32 *)B, 200 * 200, 2);
      scattered(A, B, ns[s], ps[k]);
      report("scattered_a", s * 10 + k, A, sizeof A);
      report("scattered_b", s * 10 + k, B, sizeof B);
      sieved(A, B, ns[s], ps[k]);
      report("sieved_a", s * 10 + k, A, sizeof A);
      report("sieved_b", s * 10 + k, B, sizeof B);
    }
}
