// A callee's checks are side exits of the nest: the original runs if one would fail.
// DEFINE: %{cases} = --cases sound,throws,stops
// RUN: %force -O3 -march=native %{cases} | FileCheck %s --implicit-check-not=@doomed
// RUN: %force -O2 %{cases} | FileCheck %s --implicit-check-not=@doomed

#include "Inputs/harness.h"

#include <assert.h>
#include <stdexcept>
#include <string>

#define CALLED static __attribute__((noinline))
#define EACH(i, n) for (int i = 0; i < n; i++)

CALLED double thrown(const double *a, int count, int at) {
  if (at >= count)
    throw std::out_of_range("no cell " + std::to_string(at));
  return a[at];
}

// CHECK-DAG: sound: @throwing ran fast only
// CHECK-DAG: throws: @throwing ran original only
KERNEL void throwing(int n, int m, int count, const double *a, double *sums) {
  EACH(j, m) EACH(i, n) sums[j] += thrown(a, count, i * m + j);
}

/// Its way out calls it again.
CALLED double stopped(int n, int rows, int i, int j, const double *a) {
  assert(a);
  if (i >= rows) {
    char text[32];
    snprintf(text, sizeof text, "row %d after %a", i, rows ? stopped(n, rows, rows - 1, j, a) : 0);
    report(text);
    exit(0);
  }
  return a[i * n + j];
}

// CHECK-DAG: sound: @stopping ran fast only
// CHECK-DAG: stops: @stopping ran original only
KERNEL void stopping(int n, int m, int rows, const double *a, double *sums) {
  EACH(j, m) EACH(i, n) sums[j] += stopped(m, rows, i, j, a);
}

CALLED double ofOrder(int order, double x) {
  if (order > 2)
    abort();
  return x * order;
}

// This call cannot return, so no nest is left.
KERNEL void doomed(int n, int m, const double *a, double *sums) {
  EACH(j, m) EACH(i, n) sums[j] += ofOrder(n, a[i]) + ofOrder(3, a[i * m + j]);
}

SETUP static void sound(int n, int m, int) {
  TRY(throwing(n, m, n * m, (double *)doubles(n * m), (double *)doubles(m)));
  TRY(stopping(n, m, n, (double *)doubles(n * m), (double *)doubles(m)));
}

SETUP int main(int argc, char **argv) {
  enum { N = 20, M = 17 };
  if (isCase(argc, argv, "sound"))
    return withPositiveSizes(sound), 0;
  double *a = (double *)doubles(N * M), *sums = (double *)doubles(M);
  if (isCase(argc, argv, "stops"))
    stopping(N, M, N - 1, a, sums);
  try {
    throwing(N, M, N * M - 3, a, sums);
  } catch (const std::out_of_range &error) {
    report(error.what());
  }
}
