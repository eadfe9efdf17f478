// What LLVM has inferred about a function with a fast version, and about its
// callers, stays. The fast version itself claims nothing.
//
// DEFINE: %{flags} = %target -O2 -S -emit-llvm %s -o -
// RUN: %clang %{flags} | FileCheck %s
// RUN: %facet-cc %{flags} | FileCheck %s --check-prefixes=CHECK,FAST
// RUN: %facet-cc %{flags} --facet-parallel | FileCheck %s --check-prefixes=CHECK,FAST

#define APART __attribute__((noinline))

// CHECK:      nofree {{.*}}nosync {{.*}}memory(argmem: readwrite)
// CHECK-NEXT: @product({{.*}}captures(none)
APART void product(long n, double *c, const double *a, const double *b) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[j * n + k];
}

// CHECK:      nofree {{.*}}nosync {{.*}}memory(argmem: readwrite)
// CHECK-NEXT: @caller({{.*}}captures(none)
APART void caller(long n, double *c, const double *a) { product(n, c, a, a); }

// FAST:      Function Attrs: noinline nounwind uwtable{{$}}
// FAST-NEXT: define internal {{.*}}@product.facet(
