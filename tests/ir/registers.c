// No value of the solver's edges keeps a register from the sums of its tiles.
//
// RUN: %facet-cc --target=x86_64-linux-gnu -O3 -march=znver3 -ffp-contract=off -S %s -o - | FileCheck %s
// CHECK:          #APP
// CHECK:          Inner Loop Header
// CHECK-NOT:      32-byte Spill
// CHECK:          vsubpd
// CHECK-NOT:      32-byte Spill
// CHECK:          {{^[[:space:]]jne}}

void solve(int m, int n, int unit, const double *restrict a, long lda, double *restrict b, long ldb) {
  for (int j = 0; j < n; j++)
    for (int k = m - 1; k >= 0; k--) {
      if (!unit) b[j * ldb + k] /= a[k * lda + k];
      for (int i = 0; i < k; i++)
        b[j * ldb + i] -= b[j * ldb + k] * a[k * lda + i];
    }
}
