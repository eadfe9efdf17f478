// Scratch memory: it is freed, it keeps to its limit, and without it the
// results and errno are the same.
// DEFINE: %{flags} = -O3 -march=native \
// DEFINE:   -Wl,--wrap=malloc,--wrap=aligned_alloc,--wrap=posix_memalign,--wrap=free
// RUN: %force --cases granted,denied %{flags} | FileCheck %s
// RUN: %force --cases granted %{flags} --facet-scratch-limit=0 \
// RUN:   | FileCheck %s --check-prefix=FORBIDDEN
// RUN: %force --cases granted %{flags} --facet-scratch-limit=4096 \
// RUN:   | FileCheck %s --check-prefix=LIMITED

// CHECK-DAG: granted: {{[1-9][0-9]*}} requests, 0 not freed, peak above 4096
// CHECK-DAG: granted: @row_products ran fast only
// CHECK-DAG: denied: {{[1-9][0-9]*}} requests, 0 not freed
// CHECK-DAG: denied: @row_products ran original only
// FORBIDDEN: granted: 0 requests
// LIMITED: 0 not freed, peak within 4096

#include "Inputs/harness.h"

// Neither operand is contiguous along an independent loop, so one is packed.
KERNEL void row_products(int n, int m, int p, double *c, const double *a,
                         const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i * m + j] += a[i * p + k] * b[j * p + k];
}

// The linker sends this file's calls of the allocator to the functions below.
void *__real_aligned_alloc(size_t alignment, size_t size);
void __real_free(void *memory);

static volatile int denying, requests, unfreed;
static volatile size_t heldBytes, peakBytes;

SETUP void *__wrap_aligned_alloc(size_t alignment, size_t size) {
  requests++;
  // An allocator may change errno even when it succeeds.
  errno = ENOMEM;
  if (denying)
    return NULL;
  unfreed++;
  heldBytes += size;
  peakBytes = MAX(peakBytes, heldBytes);
  return __real_aligned_alloc(alignment, size);
}

SETUP void *__wrap_malloc(size_t size) {
  return __wrap_aligned_alloc(16, size);
}

SETUP int __wrap_posix_memalign(void **result, size_t alignment, size_t size) {
  void *memory = __wrap_aligned_alloc(alignment, size);
  if (!memory)
    return ENOMEM;
  *result = memory;
  return 0;
}

SETUP void __wrap_free(void *memory) {
  if (memory && --unfreed == 0)
    heldBytes = 0;
  __real_free(memory);
}

SETUP static void trial(int n, int m, int p) {
  TRY(row_products(n, m, p, doubles(n * m), doubles(n * p), doubles(m * p)));
}

SETUP int main(int argc, char **argv) {
  denying = isCase(argc, argv, "denied");
  withSizes(trial, 150, 170, 190);
  fprintf(stderr, "%d requests, %d not freed, peak %s 4096\n", requests,
          unfreed, peakBytes > 4096 ? "above" : "within");
}
