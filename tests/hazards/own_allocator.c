// RUN: %hazard | %verdicts
// CHECK: @by_rows forced: fast only; threads: fast only.
// CHECK: @product forced: fast only; threads: fast only.

/* Hazard: the program replaces the allocator, and other functions that generated code might want, with its own, which
 * count their calls. A nest that packs an operand, and one that sorts a table of rows, must call none of them. */
#include "Inputs/hazard.h"
enum { N = 203 };

static long Calls;
static _Alignas(64) char Heap[1 << 22];
static size_t Used;
HARNESS void *aligned_alloc(size_t alignment, size_t bytes) {
  ++Calls;
  Used = (Used + alignment - 1) / alignment * alignment + bytes;
  return Used <= sizeof Heap ? Heap + Used - bytes : NULL;
}
HARNESS void *malloc(size_t bytes) { return aligned_alloc(16, bytes); }
HARNESS void *calloc(size_t count, size_t bytes) { return aligned_alloc(16, count * bytes); }
HARNESS int posix_memalign(void **to, size_t alignment, size_t bytes) { return !(*to = aligned_alloc(alignment, bytes)); }
HARNESS void free(void *unused) { ++Calls; }
HARNESS void qsort(void *base, size_t count, size_t bytes, int (*order)(const void *, const void *)) { ++Calls; }
HARNESS void *mmap(void *at, size_t bytes, int access, int flags, int file, off_t offset) { return ++Calls, MAP_FAILED; }
HARNESS void *memset(void *to, int byte, size_t bytes) {
  ++Calls;
  while (bytes--) ((char *)to)[bytes] = byte;
  return to;
}
HARNESS void *memcpy(void *to, const void *from, size_t bytes) {
  ++Calls;
  while (bytes--) ((char *)to)[bytes] = ((const char *)from)[bytes];
  return to;
}

static double A[N][N], B[N][N], C[N][N], *Rows[N];
KERNEL void product(long n, double c[n][n], double a[n][n], double b[n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) c[i][j] += a[i][k] * b[j][k];
}
KERNEL void by_rows(long n, double **c, double a[n][n], double b[n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}
HARNESS int main(void) {
  volatile long n = N;
  for (int i = 0; i < N; i++) {
    Rows[i] = C[i * 5 % N];
    for (int j = 0; j < N; j++) A[i][j] = (i + j) % 7, B[i][j] = i * j % 5;
  }
  long before = Calls;
  product(n, C, A, B);
  by_rows(n, Rows, A, B);
  printf("%ld calls\n", Calls - before);
  report("c", C, sizeof C);
}
