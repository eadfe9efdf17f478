// A nest that is inlined twice into one function has one fast version.
// RUN: %facet-cc -O2 -march=x86-64-v3 --target=x86_64-linux-gnu -S -emit-llvm %s -o - | FileCheck %s
// CHECK: call {{.*}} @[[FAST:twice.facet[.0-9]*]](
// CHECK: call {{.*}} @[[FAST]](
// CHECK: define {{.*}} @[[FAST]](
// CHECK-NOT: define {{.*}} @twice.facet

__attribute__((always_inline)) static inline void product(long n, double *c, const double *a) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * a[k * n + j];
}

void between(void);

void twice(long n, long m, double *c, double *d, const double *a, const double *b) {
  product(n, c, a);
  between();
  product(m, d, b);
}
