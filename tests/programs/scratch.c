// Scratch memory: it keeps to its limit, it does not pile up, the program's
// allocator never sees it, and without it the results and errno are the same.
// DEFINE: %{flags} = -O3 -march=native \
// DEFINE:   -Wl,--wrap=malloc,--wrap=aligned_alloc,--wrap=posix_memalign,--wrap=mmap
// RUN: %force --cases granted,denied %{flags} | FileCheck %s
// RUN: %force --cases granted %{flags} -fno-builtin | FileCheck %s --check-prefix=GRANTED
// RUN: %force --cases granted %{flags} --facet-scratch-limit=0 \
// RUN:   | FileCheck %s --check-prefix=NONE
// RUN: %force --cases granted %{flags} --facet-scratch-limit=4096 \
// RUN:   | FileCheck %s --check-prefix=NONE

// CHECK-DAG: granted: 0 requests, memory is mapped once
// CHECK-DAG: granted: @row_products ran fast only
// CHECK-DAG: denied: 0 requests, memory is mapped never
// CHECK-DAG: denied: {{.*}}because there is no memory to be had
// CHECK-DAG: denied: @row_products ran original only
// GRANTED: memory is mapped once
// NONE: granted: 0 requests, memory is mapped never

#include "Inputs/harness.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

// Neither operand is contiguous along an independent loop, so one is packed.
KERNEL void row_products(int n, int m, int p, double *c, const double *a,
                         const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i * m + j] += a[i * p + k] * b[j * p + k];
}

// The linker sends this file's requests for memory to the functions below.
static volatile int watching, requests;
#define COUNTED(TYPE, NAME, PARAMETERS, ARGUMENTS)                             \
  TYPE __real_##NAME PARAMETERS;                                               \
  SETUP TYPE __wrap_##NAME PARAMETERS {                                        \
    requests += watching;                                                      \
    return __real_##NAME ARGUMENTS;                                            \
  }
COUNTED(void *, malloc, (size_t n), (n))
COUNTED(void *, aligned_alloc, (size_t a, size_t n), (a, n))
COUNTED(int, posix_memalign, (void **p, size_t a, size_t n), (p, a, n))
COUNTED(void *, mmap, (void *a, size_t n, int p, int f, int d, long o),
        (a, n, p, f, d, o))

SETUP static long mappedBytes(void) {
  char text[64] = "";
  int file = open("/proc/self/statm", O_RDONLY);
  if (read(file, text, sizeof text - 1) <= 0)
    abort();
  close(file);
  return atol(text) * sysconf(_SC_PAGESIZE);
}

enum { N = 150, M = 170, P = 190 };
static double A[N * P], B[M * P], C[N * M];

SETUP int main(int argc, char **argv) {
  for (int i = 0; i < M * P; i++)
    A[i % (N * P)] = i % 7 / 3., B[i] = i % 11 / 7.;
  printf("start\n");
  if (isCase(argc, argv, "denied"))
    setrlimit(RLIMIT_AS, &(struct rlimit){mappedBytes(), RLIM_INFINITY});
  int growths = 0;
  for (int call = 0; call < 5; call++) {
    long before = mappedBytes();
    errno = EBADF;
    watching = 1;
    row_products(N, M, P, C, A, B);
    watching = 0;
    printf("errno %d, %a %a\n", errno, C[0], C[N * M - 1]);
    growths += mappedBytes() != before;
  }
  fprintf(stderr, "%d requests, memory is mapped %s\n", requests,
          growths == 0 ? "never" : growths == 1 ? "once" : "repeatedly");
}
