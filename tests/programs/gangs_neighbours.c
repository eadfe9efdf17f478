// Gangs whose loads take a neighbour: round the edge of a grid, along a chosen direction, or upwind.
// RUN: %force -O3 -march=native --facet-prefer-gangs | FileCheck %s
// RUN: %force -O2 --facet-prefer-gangs --facet-max-x86-level=3 | FileCheck %s
// RUN: %facet-cc -O2 -march=x86-64-v4 --facet-prefer-gangs --facet-process-unprofitable -Rpass=facet -S -emit-llvm %s \
// RUN:   -o - 2>%t.said | FileCheck %s --check-prefix=IR
// RUN: grep -c 'iterations side by side' %t.said | grep -x 6

#include "Inputs/harness.h"

int width;

// One whole vector for each of the neighbours, where no edge lies in it.
// IR-LABEL: define internal {{.*}} @wrapped.facet(
// IR-COUNT-2: = load <8 x double>
// CHECK-DAG: @wrapped ran fast only
KERNEL void wrapped(int n, int row, double *restrict out, const double *in) {
  for (int i = 0; i < n; i++) {
    int at = row * n + i, next = i < n - 1 ? at + 1 : at - (n - 1);
    out[i] = in[next] * 3 - in[row * n + (i + 5) % n];
  }
}

// The factors need not be 0 and 1.
// IR-LABEL: define internal {{.*}} @directed.facet(
// IR: = load <8 x double>
// CHECK-DAG: @directed ran fast only
KERNEL void directed(int n, int x, int y, double *out, const double *in) {
  for (int i = 0; i < n; i++)
    out[i] = in[(i + 1) * x + (i + width) * y] - in[i];
}

// LLVM sinks the loads of both arms into one, whose subscript data chooses.
// CHECK-DAG: @upwind ran fast only
KERNEL void upwind(int n, double *flux, const double *speed, const double *q, const double *slope) {
  for (int i = 0; i < n; i++) {
    int before = i > 0 ? i - 1 : n - 1;
    if (speed[i] > 0)
      flux[i] = q[before] + slope[before] / (1 + speed[i]);
    else
      flux[i] = q[i] - slope[i] * speed[i];
  }
}

// The cell after the last is not there, and the arm that would take it never does.
// CHECK-DAG: @guarded ran fast only
KERNEL void guarded(int n, double *restrict out, const double *gate, const double *in) {
  for (int i = 0; i < n; i++)
    if (gate[i] > 0 && i < n - 1)
      out[i] = in[MAX(i + 1, 3)] / gate[i];
}

// As a polynomial in the keys, this subscript's step has millions of terms.
#define MIX(k) h = h * key[k] + h % key[k + 1] * key[k + 2];
#define MIX3(k) MIX(k) MIX(k + 3) MIX(k + 6)
// CHECK-DAG: @hashed ran fast only
KERNEL void hashed(int n, double *restrict out, const double *restrict in, const unsigned *restrict key) {
  for (int i = 0; i < n; i++) {
    unsigned h = i < n - 1 ? i + 1 : 0;
    MIX3(0) MIX3(9) MIX3(18) MIX3(27) MIX3(36) MIX3(45) MIX3(54) MIX3(63)
    out[i] = in[h % 64] / (2 + in[i % 64]);
  }
}

// This one's overflows.
// CHECK-DAG: @stirred ran fast only
KERNEL void stirred(int n, double *restrict out, const double *restrict in) {
  for (int i = 0; i < n; i++) {
    uint64_t h = i < n - 1 ? i + 1 : 0;
    h = h * 0x5851f42d4c957f2d % 1000003 * 0x14057b7ef767814f % 61;
    out[i] = in[h] / (2 + in[i % 64]);
  }
}

SETUP static unsigned *keys(int n) {
  unsigned *all = words(n);
  while (n--)
    all[n] |= 1;
  return all;
}

SETUP static void trial(int n, int m, int p) {
  n += 4;
  width = n;
  TRY(wrapped(n + 2, m, doubles(n + 2), doubles((m + 1) * (n + 2))));
  for (int x = 0; x < 3; x++)
    for (int y = 0; y < 2; y++)
      TRY(directed(n, x, y, doubles(n), doubles(MAX(n * x + (2 * n - 1) * y + 1, n))));
  TRY(upwind(n, doubles(n), doubles(n), doubles(n), doubles(n)));
  TRY(hashed(n, doubles(n), doubles(64), keys(72)));
  TRY(stirred(n, doubles(n), doubles(64)));
  TRY(guarded(n, doubles(n), doubles(n), doubles(n)));
}

SETUP int main(void) { withPositiveSizes(trial); }
