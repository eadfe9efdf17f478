// Threads start only when asked for and when the work pays for them, and they
// compute in the caller's floating-point modes.
// RUN: %trace --cases tiny,product,triangle,rounding,flushing -O3 \
// RUN:   -march=native --facet-parallel | FileCheck %s
// RUN: %force --cases small -O3 -march=native --facet-parallel \
// RUN:   | FileCheck %s --check-prefix=FORCED
// RUN: %trace --cases product -O3 -march=native \
// RUN:   | FileCheck %s --check-prefix=SERIAL

#include "Inputs/harness.h"

#include <dirent.h>
#include <fenv.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

// CHECK-DAG: tiny: one thread
// CHECK-DAG: product: several threads
// CHECK-DAG: product: @product ran fast only
// CHECK-DAG: rounding: several threads
// CHECK-DAG: rounding: @product ran fast only
// CHECK-DAG: flushing: several threads
// CHECK-DAG: flushing: @product ran fast only
// FORCED-DAG: @product ran fast
// SERIAL-DAG: product: one thread
// SERIAL-DAG: product: @product ran fast only
KERNEL void product(int n, int m, int p, double *c, const double *a,
                    const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// Each thread needs an accumulator and a packed operand of its own.
// CHECK-DAG: triangle: several threads
// CHECK-DAG: triangle: @triangle ran fast only
// FORCED-DAG: @triangle ran fast
KERNEL void triangle(int n, int p, double *c, const double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++)
        sum += a[i * p + k] * a[j * p + k];
      c[i * n + j] -= sum;
    }
}

// Only the inner loop is independent.
// FORCED-DAG: @sweep ran fast
KERNEL void sweep(int n, int m, double *a) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m - 1; j++)
      a[i * m + j] = 0.4 * (a[(i - 1) * m + j - 1] + a[(i - 1) * m + j + 1]);
}

// FORCED-DAG: @total ran fast
KERNEL double total(int n, int m, double *b, const double *a) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      b[i * m + j] *= a[i * m + j];
      sum += b[i * m + j];
    }
  return sum;
}

// errno is per thread, and it is the caller's that must be set.
// FORCED-DAG: @roots ran fast
KERNEL void roots(int n, int m, double *b, const double *a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      b[i * m + j] = sqrt(a[i * m + j]);
}

SETUP static double *negativeOnlyAtEnd(int count) {
  double *a = doubles(count);
  for (int i = 0; i < count; i++)
    a[i] += i + 1 < count ? 2 : -2;
  return a;
}

/// Values whose products are too small to be normal.
SETUP static double *minute(int count, double scale) {
  double *a = doubles(count);
  for (int i = 0; i < count; i++)
    a[i] *= scale;
  return a;
}

SETUP static void tryProduct(int n, int m, int p) {
  TRY(product(n, m, p, doubles(n * m), doubles(n * p), doubles(p * m)));
}

SETUP static void tryTriangle(int n, int m, int p) {
  TRY(triangle(n, p, doubles(n * n), doubles(n * p)));
}

SETUP static void tryAll(int n, int m, int p) {
  tryProduct(n, m, p);
  tryTriangle(n, m, p);
  TRY(sweep(n, m, doubles(n * m)));
  TRY(keepReal(total(n, m, doubles(n * m), doubles(n * m))));
  TRY(roots(n, m, doubles(n * m), negativeOnlyAtEnd(n * m)));
}

// A new thread inherits its creator's modes, so the first call starts the
// threads in the default mode. The last shows that they don't keep the other.
SETUP static void tryRounding(int n, int m, int p) {
  tryProduct(n, m, p);
  fesetround(FE_UPWARD);
  tryProduct(n, m, p);
  fesetround(FE_TONEAREST);
  tryProduct(n, m, p);
}

SETUP static void tryFlushing(int n, int m, int p) {
  tryProduct(n, m, p);
#ifdef __SSE__
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  TRY(product(n, m, p, minute(n * m, 0), minute(n * p, 0x1p-515),
              minute(p * m, 0x1p-515)));
#endif
}

SETUP static int countThreads(void) {
  DIR *tasks = opendir("/proc/self/task");
  require(tasks != NULL, "opendir");
  int count = 0;
  for (struct dirent *entry; (entry = readdir(tasks));)
    count += entry->d_name[0] != '.';
  closedir(tasks);
  return count;
}

SETUP int main(int argc, char **argv) {
  // LLVM's OpenMP runtime would copy the modes by itself; GCC's doesn't.
  setenv("KMP_INHERIT_FP_CONTROL", "false", 1);
  if (isCase(argc, argv, "tiny"))
    withSizes(tryAll, 12, 12, 12);
  if (isCase(argc, argv, "small")) {
    withAllSizes(tryAll);
    withSizes(tryAll, 520, 530, 7);
  }
  if (isCase(argc, argv, "product"))
    withSizes(tryProduct, 401, 390, 300);
  if (isCase(argc, argv, "triangle"))
    withSizes(tryTriangle, 501, 0, 400);
  if (isCase(argc, argv, "rounding"))
    withSizes(tryRounding, 401, 390, 300);
  if (isCase(argc, argv, "flushing"))
    withSizes(tryFlushing, 401, 390, 300);
  fputs(countThreads() > 1 ? "several threads\n" : "one thread\n", stderr);
}
