// Loops that only resemble collapsed ones leave valid code.
// RUN: %facet-cc -O3 -march=x86-64-v3 -c %s -o %t --facet-process-unprofitable -Xclang -llvm-verify-each \
// RUN:   -Rpass=facet -Rpass-missed=facet 2>&1 | FileCheck %s

void negative_row(int n, int total, double *a, const double *b) {
  int w = n * -3;
  for (int t = 0; t < total; t++)
    a[t] = b[t / w] + b[t % w];
}

void weights_overflow(long n, long m, long k, long total, double *a, const double *b) {
  // CHECK-DAG: :[[#@LINE+1]]:3: remark:
  for (long t = 0; t < total; t++) {
    long u = t / (n * 1000000000), v = u / (m * 1000000000), w = v / (k * 100);
    a[t] = b[u] + b[v] + b[w];
  }
}

// Its count needs more than 64 bits.
void includes_bound(unsigned low, unsigned high, unsigned offset, unsigned m, float *a, const float *b) {
  unsigned last = high / 3, u = low;
  // CHECK-DAG: :[[#@LINE+1]]:3: remark:
  do {
    unsigned t = u + offset;
    a[t] = b[t / m] * b[t % m];
  } while (u++ <= last);
}

// The refused loop starts with a value that an optimised nest loads.
void visit(int, int, int);
void after_nest(int *n, int m, int total, int (*a)[512], int (*b)[512]) {
  int i = 0, x, t = 0;
  // CHECK-DAG: :[[#@LINE+1]]:3: remark: optimised
  do {
    for (int j = 0; j < 512; j++)
      a[j][i] += b[j][i] * 3;
    x = *n;
  } while (++i < x);
  do {
    visit(t / m, t % m, x);
    x = *n;
  } while (++t < total);
}
