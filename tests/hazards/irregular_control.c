// RUN: %hazard | %verdicts
// CHECK: @early_exit forced: not transformed; threads: not transformed.
// CHECK: @fall_through forced: fast only; threads: fast only.
// CHECK: @jumped_into forced: fast only; threads: fast only.
// CHECK: @second_entry forced: not transformed; threads: not transformed.

/* Hazard: nests entered by computed or assembly jumps, with fall-through
 * switches, a second entry into a loop, or an early exit. Edges may be
 * unsplittable and later iterations must not run early. */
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
KERNEL void jumped_into(u32 (*a)[200], int n, int which) {
  static void *const target[] = {&&first, &&second, &&done};
  goto *target[which];
first:
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] += i;
  __asm__ goto("" : : : : done);
second:
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] *= 3;
done:;
}
KERNEL void fall_through(u32 (*a)[200], int n, int bias) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      switch (i - j + bias) {
      case -3: a[i][j] += 5; /* falls through */
      case 0: a[j][i] *= 3; break;
      case 7: continue;
      default: a[i][j] ^= j;
      }
}
KERNEL void second_entry(u32 (*a)[200], int n, int skip) {
  for (int j = 0; j < n; j++) {
    int i = 0;
    if (skip) goto middle;
    for (; i < n; i++) {
      a[i][j] += 9;
    middle:
      a[i][j] *= 5;
    }
  }
}
KERNEL int early_exit(u32 (*a)[200], int n, int stop, u32 mask) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      if (i + 2 * j == stop || (a[i][j] & mask) == 0) return i * 256 + j;
      a[i][j] += 1;
    }
  return -1;
}
HARNESS int main(void) {
  volatile int ns[] = {0, 1, 131, 200};
  for (int s = 0; s < COUNT(ns); s++)
    for (int k = 0; k < 3; k++) {
      fill((u32 *)A, 200 * 200, k);
      printf("exit %d\n", early_exit(A, ns[s], k == 1 ? 333 : -1, k == 2 ? 0xfff : -1u));
      report("early_exit", s * 10 + k, A, sizeof A);
      jumped_into(A, ns[s], k);
      report("jumped_into", s * 10 + k, A, sizeof A);
      fall_through(A, ns[s], k * 40 - 40);
      report("fall_through", s * 10 + k, A, sizeof A);
      second_entry(A, ns[s], k & 1);
      report("second_entry", s * 10 + k, A, sizeof A);
    }
}
