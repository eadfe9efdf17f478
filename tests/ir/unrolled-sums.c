// LLVM unrolls a short sum of bytes, and then makes a few vector instructions of it. No plan of loops beats those.
// RUN: %facet-cc -O3 -march=znver3 -Rpass=facet -Rpass-missed=facet -c %s -o %t.o 2>&1 | FileCheck %s

void compare(long blocks, long reach, long pitch, int *cost, const unsigned char *a, const unsigned char *b) {
  // CHECK: :[[@LINE+1]]:3: remark: not optimised: no legal order
  for (long n = 0; n < blocks; n++)
    for (long d = 0; d < reach; d++) {
      int sum = 0;
      for (long y = 0; y < 16; y++)
        for (long x = 0; x < 16; x++)
          sum += __builtin_abs(a[y * pitch + 16 * n + x] - b[y * pitch + 16 * n + x + d]);
      cost[n * reach + d] = sum;
    }
}
