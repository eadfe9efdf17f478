// RUN: %hazard | %verdicts
// CHECK: @product forced: fast only; threads: fast only.

/* Hazard: scratch buffers for operand packing. The kernel needs almost no
 * stack and runs on two threads with 256 KiB each, so large stack buffers
 * overflow and static ones are shared. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <pthread.h>

#define KERNEL __attribute__((noinline))
#define HARNESS __attribute__((noinline, optnone))
#define COUNT(a) ((int)(sizeof(a) / sizeof((a)[0])))
typedef uint32_t u32;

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

KERNEL void product(long n, long ld, double (*c)[ld], double (*a)[ld], double (*b)[ld]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}
static double M[2][3][160][160];
HARNESS static void *worker(void *arg) {
  double (*m)[160][160] = arg;
  volatile long ns[] = {0, 1, 33, 159}, ld = 160;
  for (int s = 0; s < COUNT(ns); s++) product(ns[s], ld, m[0], m[1], m[2]);
  return NULL;
}
HARNESS int main(void) {
  pthread_attr_t attr;
  pthread_t t[2];
  filld((double *)M, 6 * 160 * 160, 1);
  pthread_attr_init(&attr);
  pthread_attr_setstacksize(&attr, 256 << 10);
  pthread_attr_setguardsize(&attr, 64 << 20); /* a large frame cannot step over it */
  for (int k = 0; k < 2; k++)
    if (pthread_create(&t[k], &attr, worker, M[k])) return 2;
  for (int k = 0; k < 2; k++) pthread_join(t[k], NULL);
  report("product", 0, M, sizeof M);
}
