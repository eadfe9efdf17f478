// Each nest gets exactly one remark, however many copies LLVM has made of it.
// -Rpass=facet shows only the transformed ones, and -Rpass-missed=facet the rest.
//
// DEFINE: %{cc} = %facet-cc %target -O3 -fno-caret-diagnostics -S -emit-llvm %s -o %t.ll
// RUN: %{cc} -Rpass=facet 2>&1 | FileCheck %s --check-prefix=DONE --implicit-check-not=remark:
// RUN: %{cc} -Rpass-missed=facet 2>&1 | FileCheck %s --check-prefix=MISSED --implicit-check-not=remark:

void observe(double *);

// A loop alone is no nest.
void single(long n, double *x) {
  for (long i = 0; i < n; i++)
    x[i] *= 3;
}

// LLVM makes a copy of this nest for each loop that may be empty.
void unswitched(int n, int m, int p, double c[n][m], double a[n][p], double b[p][m]) {
  // DONE: remarks.c:[[#@LINE+1]]:3: remark: optimised: {{.*}}vectorised the loop at line [[#@LINE+2]] {{.*}}unrolled and jammed the loop at line [[#@LINE+1]] by
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}

void one_of_each(long n, double a[n][n], double *x) {
  // DONE: remarks.c:[[#@LINE+1]]:3: remark: optimised: {{.*}}interchanged loops
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      a[j][i] *= 3;
  // The call is in every level, and is reported for the outermost.
  // MISSED: remarks.c:[[#@LINE+1]]:3: remark: not optimised: it calls observe,
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        observe(x);
}

// An obstacle in the outer loop does not stop the nest inside it.
void time_steps(long steps, long n, double a[n][n]) {
  // MISSED: remarks.c:[[#@LINE+1]]:3: remark: not optimised: it calls observe,
  for (long t = 0; t < steps; t++) {
    // DONE: remarks.c:[[#@LINE+1]]:5: remark: optimised:
    for (long i = 0; i < n; i++)
      for (long j = 0; j < n; j++)
        a[j][i] *= 3;
    observe(a[0]);
  }
}
