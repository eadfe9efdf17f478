// RUN: %hazard | %verdicts
// CHECK: @captured forced: not transformed; threads: not transformed.
// CHECK: @rounded forced: not transformed; threads: not transformed.
// CHECK: @thread_data forced: fast only; threads: fast only.

/* Hazard: moving a loop body to a function run by other threads. Thread-local
 * data, the caller's rounding mode, stack arrays, captured scalars and inlined
 * debug scopes (build with -g too) must all carry over. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <fenv.h>

#define KERNEL __attribute__((noinline))
#define HARNESS __attribute__((noinline, optnone))
#define COUNT(a) ((int)(sizeof(a) / sizeof((a)[0])))
typedef uint32_t u32;

HARNESS static void fill(u32 *p, size_t n, u32 s) {
  while (n--) *p++ = (s = s * 1664525u + 1013904223u) >> 3;
}
HARNESS static void filld(double *p, size_t n, u32 s) {
  while (n--) *p++ = ((s = s * 1664525u + 1013904223u) >> 8) / 8388593.0 - 1.0;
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

_Thread_local u32 local[200][200];
static u32 A[200][200];
static double D[200][200];
static inline u32 pick(u32 x, u32 y) { if (x & 1) return x / (y | 1); return x + y; }
KERNEL void thread_data(u32 (*restrict a)[200], int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) local[i][j] += a[j][i];
}
KERNEL void captured(u32 (*a)[200], int n, _Bool flag, __int128 wide, long double f) {
  u32 table[200];
  for (int j = 0; j < n; j++) table[j] = a[j][j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] = pick(a[i][j], table[j]) + (flag ? (u32)(wide >> (j & 63)) : (u32)(f * i));
}
KERNEL void rounded(double (*d)[200], int n) {
#pragma STDC FENV_ACCESS ON
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) d[i][j] = d[i][j] / 3.0 + 0.1;
}
HARNESS int main(void) {
#pragma STDC FENV_ACCESS ON
  volatile int ns[] = {0, 1, 131, 200};
  for (int s = 0; s < COUNT(ns); s++) {
    fill((u32 *)A, 200 * 200, s);
    filld((double *)D, 200 * 200, s);
    thread_data(A, ns[s]);
    report("thread_data", s, local, sizeof local);
    captured(A, ns[s], s & 1, (__int128)0x123456789abcdef << 40, 2.5L);
    report("captured", s, A, sizeof A);
    fesetround(FE_UPWARD);
    rounded(D, ns[s]);
    fesetround(FE_TONEAREST);
    report("rounded", s, D, sizeof D);
  }
}
