// Races: which version starts, and that only the speed depends on the outcome.
// race-rules.test tests the outcomes, with a clock of its own.
// RUN: %trace --cases twice,thin,threads -O3 -march=native -pthread | FileCheck %s
// RUN: %trace --cases thin -O3 -march=native -pthread --facet-race=false | FileCheck %s --check-prefix=OFF
// RUN: %facet-cc -O3 -S -emit-llvm %s -o - | grep facet.race.enter
// RUN: %facet-cc -O3 -ffast-math -S -emit-llvm %s -o %t.ll && grep -q product.facet %t.ll && not grep facet.race %t.ll

// CHECK-DAG: twice: @product ran fast only (fast 2,
// CHECK-DAG: twice: @joined ran fast
// CHECK-DAG: thin: @product ran fast and original
// CHECK-DAG: threads: @product ran fast
// OFF: thin: @product ran original only

#include "Inputs/harness.h"

#include <pthread.h>

// The last sum is used after the nest.
KERNEL double product(int n, int m, int p, double *c, const double *a, const double *b) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      sum = 0;
      for (int k = 0; k < p; k++)
        sum += a[i * p + k] * b[k * m + j];
      c[i * m + j] = sum;
    }
  return sum;
}

// One side of the branch joins the run of nests that starts on the other.
KERNEL void joined(int n, int m, int side, double *restrict a, double *restrict b, const double *c) {
  if (side)
    for (int j = 0; j < m; j++)
      for (int i = 0; i < n; i++)
        a[i * m + j] = c[i * m + j] * 3;
  else
    for (int j = 0; j < m; j++)
      for (int i = 0; i < n; i++)
        a[i * m + j] = c[i * m + j] + 1;
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      b[i * m + j] += a[i * m + j];
}

SETUP static void soilStack(void) {
  volatile char bytes[4096];
  for (int at = 0; at < COUNT(bytes); at++)
    bytes[at] = slackByte;
}

SETUP static void join(int n, int m, int side) {
  double *a = doubles(n * m), *b = doubles(n * m), *c = doubles(n * m);
  TRY_AT(AtEnd, "joined", soilStack(), joined(n, m, side, a, b, c));
}

SETUP static void trial(int n, int m, int p) {
  TRY(keepReal(product(n, m, p, doubles(n * m), doubles(n * p), doubles(p * m))));
}

static double *input;

// More classes of sizes than the table holds.
SETUP static void *worker(void *output) {
  for (int n = 8; n < 60; n += 3)
    for (int m = 8; m < 60; m += 3)
      for (int p = 20; p < 60; p += 9)
        product(n, m, p, output, input, input);
  return NULL;
}

SETUP int main(int argc, char **argv) {
  for (int side = 0; isCase(argc, argv, "twice") && side < 2; side++)
    join(200, 150, side);
  if (isCase(argc, argv, "twice"))
    withSizes(trial, 100, 90, 80);
  for (int call = 0; isCase(argc, argv, "thin") && call < 10; call++)
    withSizes(trial, 2, 2, 2000);
  if (isCase(argc, argv, "threads")) {
    pthread_t threads[3];
    input = doubles(3600);
    for (int at = 0; at < COUNT(threads); at++)
      require(!pthread_create(&threads[at], NULL, worker, doubles(3600)), "a thread");
    for (int at = 0; at < COUNT(threads); at++)
      pthread_join(threads[at], NULL);
    report("threads");
  }
}
