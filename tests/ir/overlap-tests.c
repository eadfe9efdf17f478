// LLVM vectorises all of these inner loops, behind tests for overlap. Where those can never pass, the source is scalar.
// RUN: %facet-cc -O3 -march=x86-64-v4 -Rpass=facet -Rpass-missed=facet -c %s -o %t.o 2>&1 | FileCheck %s

void neighbouring_rows(int n, int m, int stride, double *a, const double *c, const double *s) {
  // CHECK: :[[@LINE+1]]:3: remark: optimised: {{.*}}vectorised the loop at line [[@LINE+3]]
  for (int j = 0; j < n - 1; j++) {
    double cosine = c[j], sine = s[j];
    for (int i = 0; i < m; i++) {
      double t = a[(j + 1) * stride + i];
      a[(j + 1) * stride + i] = cosine * t - sine * a[j * stride + i];
      a[j * stride + i] = sine * t + cosine * a[j * stride + i];
    }
  }
}

void two_arrays(int n, int m, int stride, double *a, double *b, const double *c, const double *s) {
  // CHECK: :[[@LINE+1]]:3: remark: not optimised: no legal order
  for (int j = 0; j < n - 1; j++) {
    double cosine = c[j], sine = s[j];
    for (int i = 0; i < m; i++) {
      double t = b[j * stride + i];
      b[j * stride + i] = cosine * t - sine * a[j * stride + i];
      a[j * stride + i] = sine * t + cosine * a[j * stride + i];
    }
  }
}
