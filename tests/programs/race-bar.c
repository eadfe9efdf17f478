// A short call that loses its race raises a bar, and later calls of that size do not ask again.
// REQUIRES: avx2
// RUN: %facet-cc -O3 -march=x86-64-v3 --facet-trace %s -o %t
// RUN: %t 2>&1 | FileCheck %s

// CHECK: fast 1, original 100
// CHECK-DAG: 32 because z overlaps x
// CHECK-DAG: 1 because timing showed no gain at this size
// CHECK-DAG: 67 because the loops are too short to gain

// So it does where the model favours the fast version.
// RUN: %t favoured 2>&1 | FileCheck %s --check-prefix=FAVOURED
// FAVOURED: fast 1, original 100
// FAVOURED: 67 because the loops are too short to gain

double a[64 * 64], b[64 * 64];

__attribute__((noinline)) void multiply(int n, const double *x, const double *y, double *z) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        z[i * n + j] += x[i * n + k] * y[k * n + j];
}

int main(int argc, char **argv) {
  volatile int n = argc > 1 ? 9 : 6;
  // The overlap makes it lose, whatever the clock says.
  for (int call = 0; call < 100; call++)
    multiply(n, a, b, a);
  n = 64;
  multiply(n, a, a, b);
}
