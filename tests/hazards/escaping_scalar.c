// RUN: %hazard | %verdicts
// CHECK: @last_match forced: fast only; threads: fast only.
// CHECK: @last_value forced: fast and original; threads: fast and original.
// CHECK: @rare_path forced: fast only; threads: fast only.

/* Hazard: values defined in the nest are used after it. They must come from
 * the last iteration in source order, keep their initial value if nothing ran,
 * and survive when their only definition is on a rare path. */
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

static u32 A[200][200];
KERNEL u32 last_value(u32 (*a)[200], int n, int m) {
  u32 last = 42;
  int i = -1, j;
  for (j = 0; j < n; j++)
    for (i = j; i < m; i++) last = a[i][j] = a[i][j] * 3 + 1;
  return last + 1000u * i + j;
}
KERNEL u32 last_match(u32 (*a)[200], int n) {
  u32 where = -1u;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if ((a[i][j] += j) % 97 == 0) where = i * 256 + j;
  return where;
}
KERNEL u32 rare_path(u32 (*a)[200], int n, unsigned char tag) {
  u32 v = 7;
  for (int j = 0; j < n; j++) {
    for (int i = 0; i < n; i++) a[i][j] ^= i;
    if ((signed char)(tag + j) < -120)
      for (int i = 0; i < n; i++) v = a[j][i]++;
  }
  return v;
}
HARNESS int main(void) {
  volatile int v[][2] = {{0, 0}, {0, 9}, {9, 0}, {-4, -4}, {1, 1}, {200, 131}, {131, 200}, {101, 20}};
  for (int k = 0; k < COUNT(v); k++) {
    fill((u32 *)A, 200 * 200, k);
    printf("last_value %d %u\n", k, last_value(A, v[k][0], v[k][1]));
    printf("last_match %d %u\n", k, last_match(A, v[k][0]));
    printf("rare_path %d %u\n", k, rare_path(A, v[k][0], v[k][1]));
    report("memory", k, A, sizeof A);
  }
}
