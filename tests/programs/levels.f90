! Sections of one array, whose time level is a variable. The levels may be the same.
! REQUIRES: fortran
! RUN: mkdir -p %t.modules
! RUN: %force -O3 -march=native -ffp-contract=off -module-dir %t.modules --cases apart,same | FileCheck %s
! RUN: %if sse2 %{ %facet-fortran -O3 -march=x86-64-v3 -ffp-contract=off -module-dir %t.modules -c %s -o %t.o \
! RUN:   --facet-process-unprofitable -Rpass=facet 2>&1 | FileCheck %s --check-prefix=STEPS %}

module kernels
  implicit none
  integer :: new, old
  real(8), allocatable :: w(:, :, :)
contains

  ! flang computes the section in a temporary, and LLVM copies each row of that with memcpy.
  ! CHECK-DAG: apart: @smooth ran fast only
  ! CHECK-DAG: same: @smooth ran fast only
  ! STEPS-DAG: :[[@LINE+3]]:{{.*}} optimised: fused loops
  subroutine smooth(n)
    integer, intent(in) :: n
    w(2:n-1, 2:n-1, new) = w(1:n-2, 2:n-1, old) + w(3:n, 2:n-1, old) - w(2:n-1, 1:n-2, old) * w(2:n-1, 3:n, old)
  end subroutine

  ! LLVM drops the sign of the -1 by which it counts the columns.
  ! CHECK-DAG: apart: @blend ran fast only
  ! CHECK-DAG: same: @blend ran fast only
  ! STEPS-DAG: :[[@LINE+2]]:{{.*}} optimised: {{.*}}vectorised
  subroutine blend()
    w(:, :, new) = 0.5d0 * w(:, :, old) + 0.25d0 * w(:, :, new + 2)
  end subroutine
end module

program main
  use kernels
  implicit none
  character(8) :: which
  integer :: i, n

  call get_command_argument(1, which)
  n = 36 + command_argument_count()
  new = command_argument_count()
  old = merge(2, 1, which == 'apart')
  w = reshape([(sin(1d0 * i), i=1, 3 * n * n)], [n, n, 3])
  !dir$ noinline
  call smooth(n)
  !dir$ noinline
  call blend()
  print '(4z17)', w
end program
