// LLVM fits the runtime that a first run has linked to its callers, so a second run links its own.
// RUN: %facet-cc -O2 -march=x86-64-v3 --facet-ignore-func=later -c -emit-llvm %s -o %t.bc
// RUN: llvm-dis %t.bc -o - | sed 's/"facet.ignored"/"unknown"/' > %t.ll
// RUN: %facet-cc -O2 -march=x86-64-v3 -S -emit-llvm %t.ll -o - | FileCheck %s
// CHECK-DAG: define internal fastcc {{.*}} @facet.race.enter.earlier(
// CHECK-DAG: define internal {{.*}} @facet.race.enter(

#define PRODUCT(name)                                                          \
  void name(int n, double c[n][n], double a[n][n], double b[n][n]) {           \
    for (int i = 0; i < n; i++)                                                \
      for (int j = 0; j < n; j++)                                              \
        for (int k = 0; k < n; k++)                                            \
          c[i][j] += a[i][k] * b[k][j];                                        \
  }

PRODUCT(first)
PRODUCT(later)
