// RUN: %hazard | %verdicts
// CHECK: @flat_bytes forced: fast only; threads: fast only.
// CHECK: @product forced: fast and original; threads: fast and original.
// CHECK: @table forced: fast and original; threads: fast and original.

/* Hazard: rows reached through loaded pointers (nested vectors, pointer
 * tables) with sizes re-read on every iteration. Rows may be ragged, and two
 * table entries may name the same or overlapping storage. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

using Matrix = std::vector<std::vector<u32>>;
KERNEL void product(Matrix &c, const Matrix &a, const Matrix &b) {
  for (size_t i = 0; i < c.size(); i++)
    for (size_t j = 0; j < c[i].size(); j++)
      for (size_t k = 0; k < b.size(); k++) c[i][j] += a[i][k] * b[k][j];
}
KERNEL void table(u32 **r, size_t n) {
  for (size_t j = 0; j < n; j++)
    for (size_t i = 0; i < n; i++) r[i][j] = r[i][j] * 3 + (u32)i;
}
KERNEL void flat_bytes(std::vector<unsigned char> &v, const size_t &n) {
  for (size_t j = 0; j < n; j++)
    for (size_t i = 0; i < n; i++) v[i * n + j] += v[j * n + i] * 3;
}
HARNESS static Matrix make(size_t n, u32 seed, bool ragged) {
  Matrix m(n);
  for (size_t i = 0; i < n; i++) {
    m[i].resize(ragged ? i : n);
    fill(m[i].data(), m[i].size(), seed + i);
  }
  return m;
}
static u32 M[200 * 200];
HARNESS static void dump(const char *tag, int id, const Matrix &m) {
  size_t at = 0;
  memset(M, 0, sizeof M);
  for (auto &row : m)
    for (u32 x : row) M[at++] = x;
  report(tag, id, M, sizeof M);
}
HARNESS int main() {
  volatile size_t ns[] = {0, 1, 101};
  for (int s = 0; s < COUNT(ns); s++)
    for (int k = 0; k < 3; k++) {
      size_t n = ns[s];
      Matrix a = make(n, 1, false), b = make(n, 500, false), c = make(n, 900, k == 1);
      product(c, k == 2 ? c : a, b);
      dump("product", s * 10 + k, c);
      u32 *r[200];
      for (size_t i = 0; i < n; i++) r[i] = M + (k == 0 ? i * 200 : k == 1 ? i % 7 * 200 : i * 3);
      table(r, n);
      report("table", s * 10 + k, M, sizeof M);
      std::vector<unsigned char> v((unsigned char *)M, (unsigned char *)M + 16000);
      flat_bytes(v, n);
      report("flat_bytes", s * 10 + k, v.data(), v.size());
    }
}
