// LLVM vectorises both inner loops, behind tests for overlap. Where those can never pass, the source is scalar.
// RUN: %facet-cc -O3 -march=znver5 -Rpass=facet -Rpass-missed=facet -c %s -o %t.o 2>&1 | FileCheck %s

void neighbouring_rows(int n, int m, int stride, double *a) {
  // CHECK: :[[@LINE+1]]:3: remark: optimised: {{.*}}vectorised the loop at line [[@LINE+2]]
  for (int j = 1; j < n; j++)
    for (int i = 0; i < m; i++)
      a[j * stride + i] = 0.5 * a[j * stride + i] + 0.5 * a[(j - 1) * stride + i];
}

void two_arrays(int n, int m, int stride, double *a, const double *b) {
  // CHECK: :[[@LINE+1]]:3: remark: not optimised: no legal order
  for (int j = 1; j < n; j++)
    for (int i = 0; i < m; i++)
      a[j * stride + i] = 0.5 * a[j * stride + i] + 0.5 * b[(j - 1) * stride + i];
}
