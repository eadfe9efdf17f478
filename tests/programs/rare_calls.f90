! LLVM makes two copies of a loop that prints if a flag is set. The one that prints is left to the original.
! REQUIRES: fortran
! RUN: mkdir -p %t.modules
! RUN: %force -O3 -march=native -ffp-contract=off -module-dir %t.modules | FileCheck %s

module kernels
  logical :: debug = .false.
contains
  ! CHECK-DAG: @{{.*}}scale{{.*}} ran {{fast and original|both}}
  subroutine scale(a, b, c)
    real :: a(:, :), b(:, :), c(:, :)
    integer :: i, j
    do i = 1, size(a, 1)
      do j = 1, size(a, 2)
        c(i, j) = a(i, j) * b(i, j)
        if (debug) print *, i, j, c(i, j)
      end do
    end do
  end subroutine
end module

program main
  use kernels
  real :: a(19, 21), b(19, 21), c(19, 21)
  integer :: i
  a = reshape([(sin(real(i)), i = 1, size(a))], shape(a))
  b = 1 - a
  !dir$ noinline
  call scale(a, b, c)
  print *, c
  debug = .true.
  !dir$ noinline
  call scale(b, b, c)
end program
