// RUN: %hazard | %verdicts
// CHECK: @checked forced: fast and original; threads: fast and original.
// CHECK: @vector_at forced: fast and original; threads: fast and original.

/* Hazard: a bounds check throws in the middle of the nest. Exactly the stores
 * that precede it in source order must be visible to the handler, and
 * destructors must see the counters of that moment. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <stdexcept>
#include <vector>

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

struct Grid {
  u32 *p;
  size_t rows, cols;
  u32 &at(size_t i, size_t j) const {
    if (i >= rows || j >= cols) throw i * 1000 + j;
    return p[i * cols + j];
  }
};
struct Progress {
  u32 *out, steps;
  ~Progress() { *out = steps; }
};
static u32 A[200 * 200], B[200 * 200];
KERNEL void checked(Grid d, Grid s, size_t n, size_t m, u32 *steps) {
  Progress g{steps, 0};
  for (size_t j = 0; j < m; j++)
    for (size_t i = 0; i < n; i++, g.steps++) {
      u32 x = s.at(j, i);
      d.at(i, j) += x * 3;
    }
}
KERNEL void vector_at(std::vector<u32> &v, size_t n, size_t ld) {
  for (size_t j = 0; j < n; j++)
    for (size_t i = 0; i < n; i++) v.at(i * ld + j) *= 5;
}
HARNESS int main() {
  volatile size_t v[][2] = {{0, 0}, {1, 1}, {0, 900}, {131, 177}, {200, 200}, {201, 200}, {200, 201}};
  for (int k = 0; k < COUNT(v); k++) {
    u32 steps = 0;
    fill(A, 200 * 200, 1);
    fill(B, 200 * 200, 2);
    try { checked({A, 200, 200}, {B, 200, 200}, v[k][0], v[k][1], &steps); }
    catch (size_t at) { printf("thrown %d %zu\n", k, at); }
    printf("steps %d %u\n", k, steps);
    report("checked", k, A, sizeof A);
    // Grids with room behind them, so that no check of overlap turns the call away.
    try { checked({A, 130, 200}, {B, 200, 200}, v[k][0], v[k][1], &steps); }
    catch (size_t at) { printf("thrown early %d %zu\n", k, at); }
    report("roomy", k, A, sizeof A);
    std::vector<u32> w(B, B + (k == 4 ? 39950 : 40000));
    try { vector_at(w, v[k][0], 200); }
    catch (const std::out_of_range &) { printf("range %d\n", k); }
    report("vector_at", k, w.data(), w.size() * 4);
  }
}
