// RUN: %scops | FileCheck %s

void *memmove(void *, const void *, unsigned long);
_Noreturn void fail(void);

// CHECK-LABEL: Function: mixed_types
// CHECK: i8 MemRef_a[*];
// CHECK: -> MemRef_a[1 + 4i0] };
// CHECK: -> MemRef_a[o0] : 4i0 <= o0 <= 3 + 4i0 };
void mixed_types(long n, int *a) {
  for (long i = 0; i < n; i++)
    a[i] = ((char *)a)[4 * i + 1];
}

// CHECK-LABEL: Function: moved
// CHECK:      ReadAccess
// CHECK-NEXT: -> MemRef_A[i0, o1] : 0 < o1 <= 99 };
// CHECK-NEXT: MustWriteAccess
// CHECK-NEXT: -> MemRef_A[i0, o1] : 0 <= o1 <= 98 };
void moved(long n, double A[][100]) {
  for (long i = 0; i < n; i++) {
    memmove(&A[i][0], &A[i][1], 99 * sizeof(double));
    A[i][99] = 0;
  }
}

// CHECK-LABEL: Function: unrolled_and_peeled
// CHECK: Stmt_{{.*}}[] -> MemRef_x[0] };
// CHECK: Stmt_for_body[i0] -> MemRef_x[1 + 2i0] };
// CHECK: Stmt_for_body_b[i0] -> MemRef_x[2 + 2i0] };
void unrolled_and_peeled(long n, double *x) {
  if (n > 0) {
    x[0] = 0;
    for (long i = 1; i < n; i += 2) {
      x[i] = 1;
      x[i + 1] = 2;
    }
  }
}

// CHECK-LABEL: Function: divided
// CHECK: -> MemRef_x[o0] : -2 + i0 <= 3o0 <= i0 };
// CHECK: -> MemRef_y[o0] : (-i0 + o0) mod 4 = 0 and 0 <= o0 <= 3 };
void divided(long n, double *y, const double *x) {
  for (long i = 0; i < n; i++)
    y[i % 4] = x[i / 3];
}

// CHECK-LABEL: Function: switched
// CHECK-DAG: Stmt_sw_bb[i0] : (i0) mod 4 = 0 and 0 <= i0 < n };
// CHECK-DAG: Stmt_sw_bb{{[0-9]+}}[i0] : (2 + i0) mod 4 = 0 and
void switched(long n, double *x) {
  for (long i = 0; i < n; i++)
    switch (i % 4) {
    case 0: x[i] = 1; break;
    case 2: x[i] = 2; break;
    }
}

// CHECK-LABEL: Function: hinted
// CHECK: -> MemRef_local[0] };
void hinted(long n, double *x) {
  for (long i = 0; i < n; i++) {
    double local[1];
    __builtin_assume(i >= 0);
    local[0] = x[i];
    x[i] = local[0];
  }
}

// CHECK-LABEL: Function: checked
// CHECK:      Assumed Context:
// CHECK-NEXT: { : n <= 0 or (n > 0 and size >= n) }
void checked(long n, long size, double *x) {
  for (long i = 0; i < n; i++) {
    if (i >= size)
      fail();
    x[i] = 0;
  }
}

// CHECK-LABEL: Function: reductions
// CHECK-COUNT-2: [Reduction Type: +]
// CHECK-COUNT-2: [Reduction Type: *]
// CHECK-COUNT-2: [Reduction Type: &]
// CHECK-COUNT-2: [Reduction Type: |]
// CHECK-COUNT-2: [Reduction Type: ^]
// CHECK-COUNT-2: [Reduction Type: min]
// CHECK-COUNT-2: [Reduction Type: max]
void reductions(long n, long *r, const long *x) {
  for (long i = 0; i < n; i++) {
    r[0] += x[i];
    r[1] *= x[i];
    r[2] &= x[i];
    r[3] |= x[i];
    r[4] ^= x[i];
    r[5] = __builtin_elementwise_min(r[5], x[i]);
    r[6] = __builtin_elementwise_max(r[6], x[i]);
  }
}

// CHECK-LABEL: Function: exact_sum
// CHECK-NOT: Reduction Type: +
void exact_sum(long n, double *r, const double *x) {
  for (long i = 0; i < n; i++)
    r[0] += x[i];
}

// CHECK-LABEL: Function: loose_sum
// CHECK-COUNT-2: [Reduction Type: +]
void loose_sum(long n, double *r, const double *x) {
#pragma clang fp reassociate(on)
  for (long i = 0; i < n; i++)
    r[0] += x[i];
}
