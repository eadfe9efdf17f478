// RUN: %hazard | %verdicts
// CHECK: @banded forced: fast only; threads: fast only.
// CHECK: @decay forced: fast only; threads: fast only.
// CHECK: @gram forced: fast only; threads: fast only.
// CHECK: @in_place forced: fast only; threads: fast only.
// CHECK: @offset forced: fast only; threads: fast only.
// CHECK: @plain forced: fast and original; threads: fast and original.
// CHECK: @strided forced: fast only; threads: fast only.
// CHECK: @triangle forced: fast and original; threads: fast and original.
// CHECK: @upper forced: fast only; threads: fast only.

/* Hazard: nests that have the access pattern of a matrix product but another
 * operator, a non-rectangular or offset domain, a strided loop or an operand
 * that is also the result. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

#define PRODUCT(name, ilo, klo, khi, kstep, update)                      \
  KERNEL void name(long n, long ld, double (*c)[ld], double (*a)[ld], double (*b)[ld]) { \
    for (long i = ilo; i < n; i++)                                       \
      for (long j = 0; j < n; j++)                                       \
        for (long k = klo; k < khi; k += kstep) update;                  \
  }
PRODUCT(plain, 0, 0, n, 1, c[i][j] += a[i][k] * b[k][j])
PRODUCT(decay, 0, 0, n, 1, c[i][j] = c[i][j] * 0.5 + a[i][k] * b[k][j])
PRODUCT(triangle, 0, 0, i, 1, c[i][j] += a[i][k] * b[k][j])
PRODUCT(upper, 0, j, n, 1, c[i][j] += a[i][k] * b[k][j])
PRODUCT(offset, 3, 5, n, 1, c[i][j] -= a[i][k] * b[k][j])
PRODUCT(strided, 0, 0, n, 2, c[i][j] += a[i][k] * b[k][j])
PRODUCT(gram, 0, 0, n, 1, c[i][j] += a[i][k] * a[j][k] + b[i][j])
PRODUCT(banded, 0, 0, n, 1, if (k != i) c[i][j] += a[i][k] * b[k][j])
PRODUCT(in_place, 0, 0, n, 1, c[i][j] += a[i][k] * c[k][j] * 0.001)
static double M[3][104][104];
HARNESS int main(void) {
  __typeof__(plain) *f[] = {
      plain, decay, triangle, upper, offset, strided, gram, banded, in_place};
  const char *name[] = {"plain", "decay", "triangle", "upper", "offset", "strided", "gram", "banded", "in_place"};
  volatile long ns[] = {0, 1, 7, 103}, ld = 104;
  for (int k = 0; k < COUNT(f); k++)
    for (int s = 0; s < COUNT(ns); s++) {
      filld((double *)M, 3 * 104 * 104, s);
      f[k](ns[s], ld, M[0], M[1], M[2]);
      report(name[k], s, M, sizeof M);
    }
  filld((double *)M, 3 * 104 * 104, 9);
  plain(ns[2], ld, M[0], M[0], M[2]);
  report("overlap", 0, M, sizeof M);
}
