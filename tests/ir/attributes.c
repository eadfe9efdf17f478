// The fast version allocates, compares addresses and may start threads. What
// LLVM inferred to the contrary is dropped, from the callers too, and only there.
//
// DEFINE: %{flags} = %target -O2 -S -emit-llvm %s -o -
// DEFINE: %{heads} = grep -B1 '^define dso_local'
// DEFINE: %{dropped} = FileCheck %s --check-prefixes=CHECK,FACET \
// DEFINE:   --implicit-check-not='{{nofree|nosync|memory|captures}}'
// RUN: %clang %{flags} | %{heads} | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: %facet-cc %{flags} | %{heads} | %{dropped}
// RUN: %facet-cc %{flags} --facet-parallel | %{heads} | %{dropped}

#define APART __attribute__((noinline))

// PLAIN:      nofree {{.*}}nosync {{.*}}memory(argmem: readwrite)
// PLAIN-NEXT: @product({{.*}}captures(none)
// FACET:      @product(
APART void product(long n, double *c, const double *a, const double *b) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[j * n + k];
}

// PLAIN:      nofree {{.*}}nosync {{.*}}memory(argmem: readwrite)
// PLAIN-NEXT: @caller({{.*}}captures(none)
// FACET:      @caller(
APART void caller(long n, double *c, const double *a) { product(n, c, a, a); }

// PLAIN:      nofree {{.*}}nosync {{.*}}memory(argmem: readwrite)
// PLAIN-NEXT: @outermost({{.*}}captures(none)
// FACET:      @outermost(
APART void outermost(long n, double *c) { caller(n, c, c + n * n); }

// CHECK:      nofree {{.*}}nosync {{.*}}memory(argmem: write)
// CHECK-NEXT: @unrelated({{.*}}captures(none)
APART void unrelated(double *c) { *c = 0; }
