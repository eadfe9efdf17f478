// RUN: %hazard | %verdicts
// CHECK: @fields forced: not transformed; threads: not transformed.
// CHECK: @wide_counter forced: not transformed; threads: not transformed.
// CHECK: @wide_limit forced: not transformed; threads: not transformed.
// CHECK: @word_limit forced: fast and original; threads: fast and original.

/* Hazard: counters wider than 64 bits, bit-fields that share a storage unit,
 * packed records whose members are misaligned, and vector elements. None fits
 * a model of aligned machine-word cells. */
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

typedef u32 quad __attribute__((vector_size(16)));
struct bits { u32 lo : 5, mid : 14, hi : 13; };
struct __attribute__((packed)) rec { unsigned char tag; u32 value; };
static u32 A[160][160];
static struct bits F[160][160];
static struct rec R[160][160];
static quad Q[160][160];
KERNEL void wide_counter(u32 (*a)[160], __int128 lo, __int128 hi) {
  for (__int128 j = lo; j < hi; j++)
    for (__int128 i = lo; i < hi; i++) a[i - lo][j - lo] += (u32)(i >> 64) + (u32)j;
}
KERNEL void wide_limit(u32 (*a)[160], long n, __int128 limit) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      if (i + j < limit) a[i][j] = a[i][j] * 3 + 1;
}
/* The twin of wide_limit in a type that fits. */
KERNEL void word_limit(u32 (*a)[160], long n, long limit) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      if (i + j < limit) a[i][j] = a[i][j] * 3 + 1;
}
KERNEL void fields(struct bits (*f)[160], struct rec (*r)[160], quad (*q)[160], int n) {
  for (int j = 1; j < n; j++)
    for (int i = 1; i < n; i++) {
      f[i][j].lo = f[i - 1][j].hi + i;
      f[i][j - 1].hi = f[i][j].mid + j;
      r[i][j].value += r[i][j - 1].value + r[i - 1][j].tag;
      q[i][j] += q[i - 1][j] * r[i][j].value;
    }
}
HARNESS int main(void) {
  volatile int ns[] = {0, 1, 131, 160};
  __int128 one = 1;
  volatile __int128 v[] = {0, 90, (one << 63) - 50, (one << 64) - 50, (one << 64) + 90, -(one << 100)};
  for (int s = 0; s < COUNT(ns); s++) {
    for (int k = 0; k < COUNT(v); k++) {
      fill((u32 *)A, 160 * 160, k);
      wide_counter(A, v[k], v[k] + ns[s]);
      report("wide_counter", s * 10 + k, A, sizeof A);
      fill((u32 *)A, 160 * 160, k);
      wide_limit(A, ns[s], v[k]);
      report("wide_limit", s * 10 + k, A, sizeof A);
      word_limit(A, ns[s], v[k]);
      report("word_limit", s * 10 + k, A, sizeof A);
    }
    fill((u32 *)A, 160 * 160, s);
    memcpy(F, A, sizeof A);
    memcpy(R, A, sizeof A);
    memcpy(Q, A, sizeof A);
    fields(F, R, Q, ns[s]);
    report("bits", s, F, sizeof F);
    report("packed", s, R, sizeof R);
    report("vector", s, Q, sizeof Q);
  }
}
