// The reason names what the source does, though LLVM has turned it into a test
// in front of the inner loop.
//
// RUN: %facet-cc %target -O2 -S -emit-llvm -Rpass=facet -Rpass-missed=facet -fno-caret-diagnostics \
// RUN:   %s -o %t.ll 2>&1 | FileCheck %s --implicit-check-not=remark:

void data_in_loop_condition(long n, double a[n][n]) {
  // CHECK: :[[#@LINE+1]]:3: remark: not optimised: a loop ends on the data, or its bounds or step are not linear in the outer counters (line [[#@LINE+2]])
  for (long i = 0; i < n; i++)
    for (long j = 0; a[j][i] > 0; j++)
      a[j][i] *= 3;
}

void goto_into_loop(long n, long m, double a[n][n]) {
  // CHECK: :[[#@LINE+1]]:3: remark: not optimised: control jumps into a loop, or out of several at once
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++)
      a[j][i] += 1;
    long k = 0;
    if (i < m)
      goto middle;
    do {
      a[k][i] += 2;
    middle:
      a[i][k] *= 3;
    } while (++k < n);
  }
}
