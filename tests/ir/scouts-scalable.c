// A nest with scalable vectors gets no scout, whose values would go through a structure without a size.
//
// DEFINE: %{cc} = %facet-cc --target=aarch64-linux-gnu -O3 -fverify-intermediate-code -S %s -o -
// RUN: %{cc} -mcpu=neoverse-v1 | not grep facet.scout
// RUN: %{cc} -mcpu=neoverse-n1 | grep facet.scout

void sweep(long m, long n, double *restrict a, double *restrict b, const double *in, double w) {
  for (long j = 1; j < m; j++) {
    for (long i = 0; i < n; i += 4)
      a[j * n + i] = a[j * n + i - 4] * w + in[j * n + i] + in[(j - 1) * n + i] + in[(j + 1) * n + i] +
                     in[(j + 2) * n + i] + in[(j + 3) * n + i];
    for (long i = 0; i < n; i++)
      b[j * n + i] = b[j * n + i] * w + a[j * n + i];
  }
}
