; Values and PHIs as scalars. Each function's accesses are checked in full, on one line.
; RUN: %opt -passes='print<facet-scops>' -facet-process-unprofitable -facet-stmt-granularity=bb -disable-output %s \
; RUN:   | grep -E 'Function:|Access :=|-> MemRef' | sed -e 's/.*{ Stmt_/ /' -e 's/ };/;/' -e 's/Access.*//' \
; RUN:   | tr -d '\n' | FileCheck %s

; One write, and one read in each statement, however often they use it.
; CHECK:      Function: one_access Read define[i0] -> MemRef_A[i0]; MustWrite define[i0] -> MemRef_x[];
; CHECK-SAME: {{^ *}}Read first[i0] -> MemRef_x[]; MustWrite first[i0] -> MemRef_A[i0];
; CHECK-SAME: {{^ *}}MustWrite second[i0] -> MemRef_B[i0]; Read second[i0] -> MemRef_x[];
define void @one_access(ptr %A, ptr %B) {
entry:
  br label %define
define:
  %i = phi i64 [ 0, %entry ], [ %next, %second ]
  %a = getelementptr double, ptr %A, i64 %i
  %x = load double, ptr %a
  br label %first
first:
  %square = fmul double %x, %x
  %cube = fmul double %square, %x
  store double %cube, ptr %a
  br label %second
second:
  %b = getelementptr double, ptr %B, i64 %i
  store double %x, ptr %b
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %define, label %exit
exit:
  ret void
}

; A carried value, and a merge of one that is defined in another block.
; CHECK-SAME: {{^ *}}Function: phis Read head[i0] -> MemRef_sum__phi[]; MustWrite head[i0] -> MemRef_sum[];
; CHECK-DAG:  Read early[i0] -> MemRef_sum[]; MustWrite early[i0] -> MemRef_merged__phi[];
; CHECK-DAG:  MustWrite late[i0] -> MemRef_merged__phi[];
; CHECK:      Read join[i0] -> MemRef_merged__phi[]; MustWrite join[i0] -> MemRef_sum__phi[];
; CHECK-SAME: {{^ *}}MustWrite join[i0] -> MemRef_merged[];
define double @phis() {
entry:
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %sum = phi double [ 0.0, %entry ], [ %merged, %join ]
  %low = icmp slt i64 %i, 50
  br i1 %low, label %early, label %late
early:
  br label %join
late:
  br label %join
join:
  %merged = phi double [ %sum, %early ], [ 1.0, %late ]
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 100
  br i1 %more, label %head, label %exit
exit:
  ret double %merged
}

; Each edge into the exit writes its PHI, and nothing in the region reads it.
; CHECK-SAME: {{^ *}}Function: exit_phi MustWrite test[] -> MemRef_last__phi[];
; CHECK-SAME: {{^ *}}Read loop[i0] -> MemRef_A[i0]; MustWrite loop[i0] -> MemRef_last__phi[];{{$}}
define double @exit_phi(ptr %A, i64 %n) {
entry:
  %slot = alloca double
  br label %test
test:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i64 [ 0, %test ], [ %next, %loop ]
  %a = getelementptr double, ptr %A, i64 %i
  %x = load double, ptr %a
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %last = phi double [ 0.0, %test ], [ %x, %loop ]
  ret double %last
}
