// Generated bounds have no remainders, so a loop that ends at one would go through its whole period.
// RUN: %facet-cc -O2 -march=native -c %s -o %t --facet-process-unprofitable -Rpass=facet -Rpass-missed=facet 2>&1 \
// RUN:   | FileCheck %s

void longPeriod(int n, int m, double (*restrict a)[300]) {
  // CHECK-DAG: :[[#@LINE+1]]:3: remark: not optimised: a loop ends on the data, or its bounds
  for (int i = 0; i < n; i++)
    for (int j = 0; j < (i + m) % 10000; j++)
      a[j][i] += 1;
}

void shortPeriod(int n, int m, double (*restrict a)[300]) {
  // CHECK-DAG: :[[#@LINE+1]]:3: remark: optimised
  for (int i = 0; i < n; i++)
    for (int j = 0; j < (i + m) % 12; j++)
      a[j][i] += 1;
}
