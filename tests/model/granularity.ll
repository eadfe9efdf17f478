; DEFINE: %{mode} =
; DEFINE: %{run} = %opt -passes='print<facet-scops>' -facet-process-unprofitable -facet-print-instructions \
; DEFINE:   -facet-stmt-granularity=%{mode} -disable-output %s | grep -E '^ +(Function|.Stmt|  %|  store|  call)' \
; DEFINE:   | sed -e 's/ = .*//' -e 's/store.*ptr ./store /' -e 's/call.*/memset/' -e 's/,.*//' | tr -d '\n' \
; DEFINE:   | FileCheck %s --check-prefix
; REDEFINE: %{mode} = bb
; RUN: %{run}=BB
; REDEFINE: %{mode} = store
; RUN: %{run}=STORE
; REDEFINE: %{mode} = scalar-indep
; RUN: %{run}=INDEP
; REDEFINE: %{mode} = operand-tree
; RUN: %{run}=TREE
; REDEFINE: %{mode} = instruction
; RUN: %{run}=EACH

; BB:    shared Stmt_body %x %y store b store c store d memset Function
; STORE: shared Stmt_body %x %y store b Stmt_body_b store c Stmt_body_c store d Stmt_body_d memset Function
; INDEP: shared Stmt_body %x store b store c Stmt_body_b %y store d Stmt_body_c memset Function
; TREE:  shared Stmt_body %x store b Stmt_body_b store c Stmt_body_c %y store d Stmt_body_d memset Function
; EACH:  shared Stmt_body %x Stmt_body_b %y Stmt_body_c store b Stmt_body_d store c Stmt_body_e store d Stmt_body_f memset Function
define void @shared(ptr %A, ptr %B, ptr %C, ptr %D, ptr %E) {
entry:
  br label %body
body:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %a = getelementptr double, ptr %A, i64 %i
  %b = getelementptr double, ptr %B, i64 %i
  %c = getelementptr double, ptr %C, i64 %i
  %d = getelementptr double, ptr %D, i64 %i
  %e = getelementptr double, ptr %E, i64 %i
  %x = load double, ptr %a
  %y = load double, ptr %d
  store double %x, ptr %b
  store double %x, ptr %c
  store double %y, ptr %d
  call void @llvm.memset.p0.i64(ptr %e, i8 0, i64 8, i1 false)
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %body, label %exit
exit:
  ret void
}

; The load must precede the store over it, and the sum is a leftover.
; INDEP-SAME: ordered Stmt_body %sum %x %more store b Stmt_body_b store a Function
; TREE-SAME:  ordered Stmt_body %x store b Stmt_body_b store a Stmt_body_c %sum %more Function
define double @ordered(ptr %A, ptr %B) {
entry:
  br label %body
body:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %sum = phi double [ 0.0, %entry ], [ %more, %body ]
  %a = getelementptr double, ptr %A, i64 %i
  %b = getelementptr double, ptr %B, i64 %i
  %x = load double, ptr %a
  %more = fadd double %sum, %x
  store double 0.0, ptr %a
  store double %x, ptr %b
  %next = add nsw i64 %i, 1
  %again = icmp slt i64 %next, 100
  br i1 %again, label %body, label %exit
exit:
  ret double %more
}

; A forced split holds in every mode, but never inside a branch on data.
; BB-SAME: marked Stmt_head %x Stmt_head_b store b Stmt_test__TO__join %positive store a store b
; STORE-SAME: marked Stmt_head %x Stmt_head_b store b Stmt_test__TO__join %positive store a store b
; INDEP-SAME: marked Stmt_head %x Stmt_head_b store b Stmt_test__TO__join %positive store a store b
; TREE-SAME: marked Stmt_head %x Stmt_head_b store b Stmt_test__TO__join %positive store a store b
; EACH-SAME: marked Stmt_head %x Stmt_head_b store b Stmt_test__TO__join %positive store a store b
define void @marked(ptr %A, ptr %B) {
entry:
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %a = getelementptr double, ptr %A, i64 %i
  %b = getelementptr double, ptr %B, i64 %i
  %x = load double, ptr %a, !polly_split_after !{}
  store double %x, ptr %b
  br label %test
test:
  %positive = fcmp ogt double %x, 0.0
  br i1 %positive, label %then, label %join
then:
  store double 1.0, ptr %a, !polly_split_after !{}
  store double 2.0, ptr %b
  br label %join
join:
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %head, label %exit
exit:
  ret void
}
