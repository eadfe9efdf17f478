// Each reason for leaving a nest alone, as the user reads it: one remark at the
// nest's line, with the line at fault and the advice. The IR stays clang's.
//
// DEFINE: %{flags} = %target -O2 -g -S -emit-llvm -Rpass=facet -Rpass-missed=facet -fno-caret-diagnostics %s
// RUN: %facet-cc %{flags} -o %t.facet 2>&1 | FileCheck %s --implicit-check-not=remark:
// RUN: %clang %{flags} -o %t.plain && diff %t.plain %t.facet

void observe(double);

void opaque_call(long n, double a[n][n]) {
  // CHECK: :[[#@LINE+1]]:3: remark: not optimised: it calls observe, which may read or write memory (line [[#@LINE+3]]); inline the function, mark it __attribute__((const)), or move the call out of the loops [
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      observe(a[j][i]);
}

void ordered_access(long n, double a[n][n], volatile double *scale) {
  // CHECK: :[[#@LINE+1]]:3: remark: not optimised: it has a volatile or atomic access (line [[#@LINE+3]]); copy the value to a plain variable outside the loops [
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      a[j][i] *= *scale;
}

void unknown_instruction(long n, long a[n][n]) {
  // CHECK: :[[#@LINE+1]]:3: remark: not optimised: it has an operation that Facet does not model (alloca) (line [[#@LINE+3]]) [
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      a[j][i] = (long)__builtin_alloca(j);
}

void unknown_type(long n, long double a[n][n]) {
  // CHECK: :[[#@LINE+1]]:3: remark: not optimised: it computes with values of type long double (line [[#@LINE+3]]); Facet handles float, double, pointers and integers of up to 64 bits [
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      a[j][i] *= 3;
}

void irregular_control(long n, double a[n][n], int way) {
  static void *ways[] = {&&nest, &&done};
  long i = 0;
  goto *ways[way];
nest:
  // CHECK: :[[#@LINE+1]]:3: remark: not optimised: control jumps into a loop, or out of several at once; write the nest without goto [
  for (long j = 0; j < n; j++)
    a[j][i] *= 3;
  if (++i < n)
    goto nest;
done:;
}

void data_dependent_exit(long n, int a[n][n]) {
  // CHECK: :[[#@LINE+1]]:3: remark: not optimised: a loop ends on the data, or its bounds or step are not linear in the outer counters (line [[#@LINE+4]]); give each loop a fixed step, and bounds such as 2 * i + n [
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      a[j][i] *= 3;
      if (a[j][i] > 9)
        break;
    }
}

void conditional_loop(long n, double a[n][n], const double *x, double level) {
  // CHECK: :[[#@LINE+1]]:3: remark: not optimised: an inner loop runs only if a condition on the data holds (line [[#@LINE+2]]); test an array that is filled beforehand, just round the innermost loop [
  for (long i = 0; i < n; i++)
    if ((level = 0.5 * level + x[i]) > 0)
      for (long j = 0; j < n; j++)
        a[j][i] *= 3;
}

void unknown_base(long n, void **list) {
  // CHECK: :[[#@LINE+1]]:3: remark: not optimised: an array's address changes inside the nest (line [[#@LINE+3]]); index one array or a table of rows, rather than following pointers [
  for (long t = 0; t < n; t++, list = *list)
    for (long i = 0; i < n; i++)
      ((double *)list)[i + 1] *= 3;
}

void unknown_extent(long n, double a[n][n], const double *table, const int at[n][n]) {
  // CHECK: :[[#@LINE+1]]:3: remark: not optimised: a subscript of table depends on data, so overlap with other arrays cannot be checked (line [[#@LINE+3]]); declare the pointers __restrict [
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      a[j][i] = table[at[j][i]];
}

void no_gain(long n, double a[n][n]) {
  // CHECK: :[[#@LINE+1]]:3: remark: not optimised: no legal order of its loops is expected to be clearly faster: it is bound by
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      a[i][j] *= 3;
}

void little_work(double a[restrict 10][10], double *restrict x) {
  // CHECK: :[[#@LINE+2]]:3: remark: not optimised: it does too little work to repay the run-time checks [
#pragma nounroll
  for (long i = 0; i < 10; i++)
#pragma nounroll
    for (long j = 0; j < 10; j++)
      x[i] += a[j][i] * a[j][i];
}

void never_runs(long n, double a[n][n]) {
  // CHECK: :[[#@LINE+1]]:3: remark: not optimised: the run-time checks that it needs could never pass [
  for (long i = 0; i < 1000; i++)
    for (long j = 0; j < 1000; j++) {
      if (i + j == 1500)
        __builtin_trap();
      a[j][i] += 1;
    }
}

void no_effect(long n) {
  // CHECK: :[[#@LINE+1]]:3: remark: not optimised: it stores nothing [
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      if (i + 2 * j == 77777)
        __builtin_trap();
}
