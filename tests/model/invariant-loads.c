// RUN: %scops | FileCheck %s
// RUN: %scops -facet-invariant-load-hoisting=false -facet-print-detect | FileCheck %s --check-prefix=OFF

struct Inner { long n; double *cells; };
struct Outer { struct Inner *q; };

// The loads come in order. The base is loaded only if the loop runs.
// CHECK-LABEL: Function: chain
// CHECK:      Invariant Accesses: {
// CHECK-NEXT:   ReadAccess
// CHECK-NEXT:     -> MemRef_p[0] };
// CHECK-NEXT:   Execution Context: [[N:.p_[0-9]+.]] -> { : }
// CHECK-NEXT:   ReadAccess
// CHECK-NEXT:     -> [[Q:MemRef_[0-9]+]][0] };
// CHECK-NEXT:   Execution Context: [[N]] -> { : }
// CHECK-NEXT:   ReadAccess
// CHECK-NEXT:     -> [[Q]][1] };
// CHECK-NEXT:   Execution Context: [[N]] -> { : p_{{[0-9]+}} > 0 }
// CHECK-NEXT: }
// CHECK:      [[Q]][*]; [BasePtrOrigin: MemRef_p]
// CHECK:      Alias Groups (2):
// CHECK:      Statements {
// CHECK-NOT:  ReadAccess
// CHECK:      MustWriteAccess
// OFF:      Detected Scops in Function chain
// OFF-NEXT: Refused Region
void chain(struct Outer *p) {
  for (long i = 0; i < p->q->n; i++)
    p->q->cells[i] = 0;
}

// CHECK-LABEL: Function: stride
// CHECK:      Execution Context: {{.*}}{ : n > 0 }
// CHECK:      double MemRef_A[*][%{{[0-9]+}}];
// CHECK:      -> MemRef_A[i0, i1] };
void stride(long n, double *A, const long *ld) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      A[i * *ld + j] = 0;
}

// CHECK-LABEL: Function: conditional
// CHECK:      -> MemRef_scale[0] };
// CHECK-NEXT: Execution Context: [n] -> { : n >= 12 }
void conditional(long n, double *x, const double *scale) {
  for (long i = 0; i < n; i++)
    if (i > 10)
      x[i] *= *scale;
}

// CHECK-LABEL: Function: overwritten
// CHECK:      Invariant Accesses: {
// CHECK-NEXT: }
// CHECK:      MayWriteAccess
void overwritten(long n, long *x) {
  for (long i = 0; i < n; i++)
    x[x[3]] = i;
}
