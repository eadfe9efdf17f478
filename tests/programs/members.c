// Arrays that are members of one structure, and so share a base.
// RUN: %force -O3 -march=native | FileCheck %s
// RUN: %facet-cc -O2 -march=x86-64-v3 -g --facet-print-plan -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=PLAN

#include "Inputs/harness.h"

enum { Most = 80 };

typedef struct {
  double y[Most], a[Most][Most], b[Most][Most + 3], c[Most][Most + 1];
  float weights[4 * Most];
} State;

// PLAN-LABEL: plan for product
// PLAN: s->c
// PLAN: unrollAndJam
// CHECK-DAG: @product ran fast only
KERNEL void product(State *s, int n, int m, int p) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        s->c[i][j] += s->a[i][k] * s->b[k][j];
}

State whole;

// CHECK-DAG: @columns ran fast only
KERNEL void columns(int n, int m) {
  for (int j = m - 1; j >= 0; j--)
    for (int i = 0; i < n; i++)
      whole.y[j] += whole.b[i][j] * whole.weights[3 * i];
}

// Distant parts of one array look like members too, but long rows reach from one into the other.
// CHECK-DAG: @apart ran fast only
// CHECK-DAG: @joined ran original only
#define PARTS(name)                                                                                                    \
  KERNEL void name(double *all, int n, int m) {                                                                        \
    for (int j = 0; j < m; j++)                                                                                        \
      for (int i = 0; i < n; i++)                                                                                      \
        all[5000 + j] += all[100 * i + j];                                                                             \
  }
PARTS(apart)
PARTS(joined)

SETUP static void trial(int n, int m, int p) {
  size_t cells = sizeof(State) / sizeof(double);
  TRY(product(doubles(cells), n, m, p));
  TRY(adopt(F64, &whole, cells), columns(n, m));
  TRY(apart(doubles(8000), MIN(n, 50), m));
  TRY(joined(doubles(8000), 51 + n % 9, m));
}

SETUP int main(void) { withPositiveSizes(trial); }
