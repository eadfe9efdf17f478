// The guard's test that no integer wraps. Inside, a subscript ends on the
// largest value of its type; outside, it takes one more step.
// RUN: %force --cases inside,outside -O3 -march=native | FileCheck %s
// RUN: %force --cases inside,outside -O3 -march=native -fwrapv -DWRAPV \
// RUN:   | FileCheck %s --check-prefix=WRAPV

#include "Inputs/harness.h"

// A mask is modelled exactly, as a remainder, so this one may wrap.
// CHECK-DAG: inside: @byte_subscript ran fast only
// CHECK-DAG: outside: @byte_subscript ran fast only
KERNEL void byte_subscript(int n, int m, int first, double b[][256]) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      b[i][(uint8_t)(first + j)] += j;
}

// CHECK-DAG: inside: @signed_subscript ran fast only
// CHECK-DAG: outside: @signed_subscript ran original only
KERNEL void signed_subscript(int n, int m, int first, double b[][256]) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      b[i][128 + (int8_t)(first + j)] += j;
}

// CHECK-DAG: inside: @byte_counter ran fast only
// CHECK-DAG: outside: @byte_counter ran original only
KERNEL void byte_counter(int n, int m, uint8_t first, double b[][256]) {
  for (int i = 0; i < n; i++) {
    uint8_t column = first;
    for (int j = 0; j < m; j++)
      b[i][column++] += j;
  }
}

// CHECK-DAG: inside: @unsigned_subscript ran fast only
// CHECK-DAG: outside: @unsigned_subscript ran original only
KERNEL void unsigned_subscript(unsigned n, unsigned m, unsigned first,
                               uint8_t *b) {
  for (unsigned j = 0; j < m; j++)
    for (unsigned i = 0; i < n; i++)
      b[first + i * m + j] += i + 1;
}

// WRAPV-DAG: inside: @int_subscript ran fast only
// WRAPV-DAG: outside: @int_subscript ran original only
KERNEL void int_subscript(int n, int m, int first, uint8_t *b) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      b[first + i * m + j] += i + 1;
}

// One test covers all five subscripts, as if both offsets were added at once.
// WRAPV-DAG: inside: @int_stencil ran fast only
// WRAPV-DAG: outside: @int_stencil ran original only
KERNEL void int_stencil(int n, int m, int first, uint8_t *out, const uint8_t *b) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      int at = first + i * m + j;
      out[i * m + j] = b[at] + b[at - 1] + b[at + 1] + b[at - m] + b[at + m];
    }
}

/// 4 GiB, of which only the two ends are accessible and reported.
SETUP static uint8_t *hugeArray(void) {
  const size_t size = (size_t)1 << 32, end = 1 << 16;
  static uint8_t *cells;
  if (!cells) {
    cells = mmap(NULL, size + end, PROT_NONE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(cells != MAP_FAILED, "mmap");
    require(!mprotect(cells, end, PROT_READ | PROT_WRITE) &&
                !mprotect(cells + size - end, end, PROT_READ | PROT_WRITE),
            "mprotect");
  }
  adopt(U8, cells, end);
  adopt(U8, cells + size - end, end);
  return cells;
}

SETUP static void trial(int n, int m, int excess) {
  int reach = n * m - 1 - excess;
  TRY(byte_subscript(n, m, 256 - m + excess, doubles(n * 256)));
  TRY(signed_subscript(n, m, 128 - m + excess, doubles(n * 256)));
  TRY(byte_counter(n, m, 256 - m + excess, doubles(n * 256)));
  TRY(unsigned_subscript(n, m, UINT32_MAX - reach, hugeArray()));
#ifdef WRAPV
  TRY(int_subscript(n, m, INT32_MAX - reach, hugeArray() + (1u << 31)));
  TRY(int_stencil(n, m, INT32_MAX - reach - m - !excess, bytes(n * m), hugeArray() + (1u << 31)));
#endif
}

int main(int argc, char **argv) {
  int excess = isCase(argc, argv, "outside");
  withSizes(trial, 2, 3, excess);
  withSizes(trial, 19, 37, excess);
}
