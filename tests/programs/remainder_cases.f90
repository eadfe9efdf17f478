! The cases after the main loops cover every remainder, so LLVM finds that the way out of the nest is never taken.
! REQUIRES: fortran
! RUN: mkdir -p %t.modules
! RUN: %force -O3 -ffp-contract=off -module-dir %t.modules | FileCheck %s

module kernels
  implicit none
contains

  ! CHECK: @by_fours ran fast only
  subroutine by_fours(m, n, a, b, c)
    integer, intent(in) :: m, n
    real, intent(in) :: a(m, n), b(n)
    real, intent(inout) :: c(m)
    integer :: i, j, left
    left = iand(n, 3)
    do i = 1, m
      do j = 1, n - left
        c(i) = c(i) + a(i, j) * b(j)
      end do
      if (left == 1) then
        c(i) = c(i) + a(i, n)
      else if (left == 2) then
        c(i) = c(i) * a(i, n - 1) + b(n)
      else if (left == 3) then
        c(i) = c(i) * b(n - 2) - b(n - 1)
      end if
    end do
  end subroutine
end module

program main
  use kernels
  implicit none
  real :: a(40 * 43), b(43), c(40)
  integer, volatile :: m = 40
  integer :: i, n
  a = [(1.0 / i, i = 1, size(a))]
  b = [(0.5 + i, i = 1, size(b))]
  c = 1
  do n = 40, 43
    !dir$ noinline
    call by_fours(m, n, a, b, c)
  end do
  print *, transfer(c, [0])
end program
