// Subscripts, branches and inner loops that depend on data.
// RUN: %scops | FileCheck %s
// RUN: %scops -facet-allow-nonaffine=false -facet-print-detect | FileCheck %s --check-prefix=OFF

// CHECK-LABEL: Function: gather
// CHECK:      -> MemRef_at[i0] };
// CHECK-NEXT: ReadAccess
// CHECK-NEXT: -> MemRef_x[o0] };
// CHECK-NEXT: MustWriteAccess
// CHECK-NEXT: -> MemRef_y[i0] };
// OFF: Refused Region: {{.*}}a subscript of x depends on data, and --facet-allow-nonaffine is off
void gather(long n, double *y, const double *x, const long *at) {
  for (long i = 0; i < n; i++)
    y[i] = x[at[i]];
}

// CHECK-LABEL: Function: one_dimension
// CHECK:      MayWriteAccess
// CHECK-NEXT: [i0, i1] -> MemRef_A[o0, i1] };
// CHECK:      MustWriteAccess
// CHECK-NEXT: [i0, i1] -> MemRef_A[0, i1] };
void one_dimension(long n, long m, double A[][m], const long *at) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++) {
      A[at[i]][j] = 1;
      A[0][j] = 2;
    }
}

// CHECK-LABEL: Function: product_of_counters
// CHECK:      MayWriteAccess
// CHECK-NEXT: -> MemRef_x[o0] };
void product_of_counters(long n, double *x) {
  for (long i = 0; i < n; i++)
    x[i * i] = 0;
}

// CHECK-LABEL: Function: branch
// CHECK:      Stmt_for_body__TO__if_end
// CHECK:      MayWriteAccess
// CHECK-NEXT: Stmt_for_body__TO__if_end[i0] -> MemRef_y[i0] };
// OFF: Refused Region: {{.*}}a branch depends on data
void branch(long n, double *y, const double *x) {
  for (long i = 0; i < n; i++)
    if (x[i] > 0)
      y[i] = 1;
}

// CHECK-LABEL: Function: inner_loop
// CHECK:      Stmt_for_cond1__TO__
// CHECK-NEXT: Domain :=
// CHECK-NEXT: [i0] : 0 <= i0 < n };
// CHECK:      MayWriteAccess
// CHECK-NEXT: [i0] -> MemRef_A[i0, o1] };
// OFF: Refused Region: {{.*}}a loop's bound depends on data
void inner_loop(long n, long m, double A[][m], const long *length) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < length[i]; j++)
      A[i][j] = 0;
}

// CHECK-LABEL: Function: rows
// CHECK:      ReadAccess
// CHECK-NEXT: [i0, i1] -> MemRef_table[i0] };
// CHECK-NEXT: MustWriteAccess
// CHECK-NEXT: [i0, i1] -> MemRef_{{[0-9]+}}[i0, i1] };
void rows(long n, double **table) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      table[i][j] = 0;
}
