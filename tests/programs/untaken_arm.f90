! LLVM computes both sides of this test, until its back end branches on the flag again.
! REQUIRES: fortran
! RUN: mkdir -p %t.modules
! RUN: %force -O2 -ffp-contract=off -module-dir %t.modules --facet-tile-sizes=5,8,19 | FileCheck %s

module kernels
  implicit none
  real :: sums(0:129)
contains

  ! CHECK: @by_flag ran fast only
  subroutine by_flag(n, squared, a, b)
    integer, intent(in) :: n, squared
    real, intent(in) :: a(0:, 0:), b(0:*)
    real :: total
    integer :: i, j
    do i = 0, n - 1
      total = sums(i)
      do j = 0, i - 1
        if (squared /= 0) then
          total = total + (a(j, i) - b(j)) * (a(j, i) - b(j))
        else
          total = total + a(j, i) * b(j)
        end if
      end do
      sums(i) = 0.5 - total
    end do
  end subroutine
end module

program main
  use, intrinsic :: ieee_exceptions
  use kernels
  implicit none
  real :: a(40, 40), b(40)
  integer, volatile :: n = 40, squared = 0
  logical :: overflowed
  a = 1e30
  b = 0.25
  sums = 1
  !dir$ noinline
  call by_flag(n, squared, a, b)
  call ieee_get_flag(ieee_overflow, overflowed)
  print *, overflowed, sums(7), sums(39)
end program
