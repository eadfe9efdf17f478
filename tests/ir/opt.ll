; The pass alone puts a fast version in front of a nest, and the result verifies.
; RUN: %opt -passes=facet,verify -pass-remarks=facet -S < %s > %t.once 2> %t.remarks
; RUN: FileCheck %s < %t.once
; RUN: FileCheck %s --check-prefix=REMARK --implicit-check-not=remark < %t.remarks
; RUN: %opt -passes=facet,verify -facet-parallel -S < %s > %t.threads
; RUN: FileCheck %s --check-prefix=THREADS < %t.threads

; A second run changes nothing and says nothing. Reading IR back reorders the
; comments that list predecessors, so both sides are read back.
; DEFINE: %{again} = %opt -passes=facet -pass-remarks=facet -pass-remarks-missed=facet -S
; RUN: %opt -S < %t.once > %t.expected
; RUN: %{again} < %t.once 2>&1 | diff %t.expected -
; RUN: %opt -S < %t.threads > %t.expected
; RUN: %{again} -facet-parallel < %t.threads 2>&1 | diff %t.expected -

; REMARK: remark: {{.*}} optimised: {{.*}}vectorised

; CHECK-LABEL: define void @product(
; CHECK:       [[RAN:%.+]] = call {{.*}}i1 @[[FAST:[^(]+]](
; CHECK-NEXT:  br i1 [[RAN]], label %facet.done, label %facet.original
; CHECK:       %sum = fadd double %old, %term
; CHECK:       define internal {{.*}}i1 @[[FAST]](
; CHECK:       fmul <4 x double>
; CHECK:       fadd <4 x double>
; CHECK-NOT:   facet.team

; THREADS: call void @facet.team.run

target triple = "x86_64-unknown-linux-gnu"

define void @product(i64 %n, ptr %c, ptr %a, ptr %b) "target-cpu"="x86-64-v3" {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %rows, label %exit

rows:
  %i = phi i64 [ 0, %entry ], [ %i.next, %rows.latch ]
  %i.row = mul nsw i64 %i, %n
  %a.row = getelementptr inbounds double, ptr %a, i64 %i.row
  %c.row = getelementptr inbounds double, ptr %c, i64 %i.row
  br label %columns

columns:
  %j = phi i64 [ 0, %rows ], [ %j.next, %columns.latch ]
  %b.column = getelementptr inbounds double, ptr %b, i64 %j
  %c.cell = getelementptr inbounds double, ptr %c.row, i64 %j
  br label %terms

terms:
  %k = phi i64 [ 0, %columns ], [ %k.next, %terms ]
  %k.row = mul nsw i64 %k, %n
  %a.cell = getelementptr inbounds double, ptr %a.row, i64 %k
  %b.cell = getelementptr inbounds double, ptr %b.column, i64 %k.row
  %x = load double, ptr %a.cell
  %y = load double, ptr %b.cell
  %old = load double, ptr %c.cell
  %term = fmul double %x, %y
  %sum = fadd double %old, %term
  store double %sum, ptr %c.cell
  %k.next = add nuw nsw i64 %k, 1
  %k.more = icmp slt i64 %k.next, %n
  br i1 %k.more, label %terms, label %columns.latch

columns.latch:
  %j.next = add nuw nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, %n
  br i1 %j.more, label %columns, label %rows.latch

rows.latch:
  %i.next = add nuw nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %rows, label %exit

exit:
  ret void
}
