// Everything that is printed, for one nest, line by line.
// RUN: %scops -facet-print-detect -facet-print-instructions -facet-print-deps -facet-print-ast | FileCheck %s
// RUN: %ir | %opt -passes='function(mem2reg,print<facet-scops>)' -disable-output | FileCheck %s --check-prefix=PLAIN
// RUN: %facet-cc -O2 --facet-print-scops -c %s -o %t.printing | FileCheck %s --check-prefix=COMPILER

// Printing changes neither the IR nor the code.
// RUN: %ir | %opt -passes=mem2reg -S > %t.before
// RUN: %ir | %opt -passes='mem2reg,print<facet-scops>' -S -o %t.after > %t.model && diff %t.before %t.after
// RUN: %facet-cc -O2 -c %s -o %t.silent && cmp %t.printing %t.silent

void shift(long n, long m, double A[][m], const double *x) {
  for (long i = 1; i < n; i++)
    for (long j = 0; j < m; j++)
      A[i][j] = A[i - 1][j] + x[j];
}

// CHECK:      Detected Scops in Function shift
// CHECK-NEXT: Valid Region for Scop: for.cond => for.end{{[0-9]*}}
// CHECK:      Printing analysis '{{.*}}' for region: 'for.cond => for.end{{[0-9]*}}' in function 'shift':
// CHECK-NEXT: Function: shift
// CHECK-NEXT: Region: %for.cond---%for.end
// CHECK-NEXT: Max Loop Depth: 2
// CHECK-NEXT: Invariant Accesses: {
// CHECK-NEXT: }
// CHECK-NEXT: Context:
// CHECK-NEXT: [n, m] -> { : -9223372036854775808 <= n <= 9223372036854775807 and
// CHECK-NEXT: Assumed Context:
// CHECK-NEXT: [n, m] -> { : }
// CHECK-NEXT: Invalid Context:
// CHECK-NEXT: [n, m] -> { : false }
// CHECK-NEXT: Defined Behavior Context:
// CHECK-NEXT: [n, m] -> {
// CHECK-NEXT: p0: %n
// CHECK-NEXT: p1: %m
// CHECK-NEXT: Arrays {
// CHECK-NEXT:   double MemRef_A[*][%m]; // Element size 8
// CHECK-NEXT:   double MemRef_x[*]; // Element size 8
// CHECK-NEXT: }
// CHECK-NEXT: Arrays (Bounds as pw_affs) {
// CHECK-NEXT:   double MemRef_A[*][ [n, m] -> { [] -> [(m)] } ]; // Element size 8
// CHECK:      Alias Groups (1):
// CHECK-NEXT:   MemRef_A{{.*}}MemRef_x
// CHECK-NEXT: Statements {
// CHECK-NEXT:   [[S:Stmt_for_body[0-9]+]]
// CHECK-NEXT:     Domain :=
// CHECK-NEXT:       [n, m] -> { [[S]][i0, i1] : 0 <= i0 <= -2 + n and 0 <= i1 < m };
// CHECK-NEXT:     Schedule :=
// CHECK-NEXT:       [n, m] -> { [[S]][i0, i1] -> [i0, i1] };
// CHECK-NEXT:     ReadAccess := [Reduction Type: NONE] [Scalar: 0]
// CHECK-NEXT:       [n, m] -> { [[S]][i0, i1] -> MemRef_A[i0, i1] };
// CHECK-NEXT:     ReadAccess := [Reduction Type: NONE] [Scalar: 0]
// CHECK-NEXT:       [n, m] -> { [[S]][i0, i1] -> MemRef_x[i1] };
// CHECK-NEXT:     MustWriteAccess := [Reduction Type: NONE] [Scalar: 0]
// CHECK-NEXT:       [n, m] -> { [[S]][i0, i1] -> MemRef_A[1 + i0, i1] };
// CHECK-NEXT:     Instructions {
// CHECK-NEXT:       load double
// CHECK-NEXT:       load double
// CHECK-NEXT:       %add = fadd double
// CHECK-NEXT:       store double %add
// CHECK-NEXT:     }
// CHECK-NEXT: }
// CHECK:      RAW dependences:
// CHECK-NEXT:   [n, m] -> { [[S]][i0, i1] -> [[S]][1 + i0, i1] : 0 <= i0 <= -3 + n and 0 <= i1 < m }
// CHECK-NEXT: WAR dependences:
// CHECK-NEXT:   { }
// CHECK-NEXT: WAW dependences:
// CHECK-NEXT:   { }
// CHECK:      :: isl ast :: shift :: %for.cond---%for.end
// CHECK:      if (1 && apart(MemRef_A, MemRef_x))
// CHECK:      for (int c0 = 0; c0 < n - 1; c0 += 1)
// CHECK-NEXT:   for (int c1 = 0; c1 < m; c1 += 1)
// CHECK-NEXT:     [[S]](c0, c1);

void single(long n, double *x) {
  for (long i = 0; i < n; i++)
    x[i] = 0;
}

// CHECK:     Function: single
// PLAIN:     Function: shift
// PLAIN-NOT: {{Instructions|Function: single}}

// By now the loops are rotated.
// COMPILER: Function: shift
// COMPILER: Stmt_for_body{{.*}}[i0, i1] -> MemRef_A[1 + i0, i1] };

void observe(double);
void refused(long n, double *x) {
  for (long i = 0; i < n; i++)
    observe(x[i]);
}

// CHECK:      Detected Scops in Function refused
// CHECK-NEXT: Refused Region: for.cond => {{.*}}: it calls observe
