// A nest takes as its argument what another nest computes last, whichever is transformed first.
// RUN: %force -O3 -march=native | FileCheck %s

#include "Inputs/harness.h"

#define FILL(a)                                                                                                        \
  for (int i = 0; i < 40; i++)                                                                                         \
    for (int j = 0; j < 40; j++)                                                                                       \
      a[j][i] = (seed = (seed * 1309 + 13849) & 65535) % 120

// CHECK-DAG: @in_order ran fast only (fast 4,
KERNEL void in_order(long seed, int a[40][40], int b[40][40]) {
  FILL(a);
  FILL(b);
}

// CHECK-DAG: @deeper_second ran fast only (fast 4,
KERNEL void deeper_second(int n, long seed, int a[40][40], int b[][40][40]) {
  FILL(a);
  int k = 0;
  do
    FILL(b[k]);
  while (++k < n);
}

int main(void) {
  TRY(in_order(5, words(1600), words(1600)));
  TRY(deeper_second(2, 5, words(1600), words(3200)));
}
