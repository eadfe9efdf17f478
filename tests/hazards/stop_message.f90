! REQUIRES: fortran
! RUN: %hazard -ffp-contract=off | %verdicts
! CHECK: @main forced: fast only; threads: fast only.
! CHECK: @ratios forced: nothing; threads: nothing.

! Hazard: an ordinary Fortran program, which never mentions IEEE flags, ends with STOP. That lists any
! raised exceptions on standard error. Every divisor is 3, so there are none to list.
module work
contains
  subroutine ratios(n, m, r, a, b)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: r(n, m)
    real(8), intent(in) :: a(n, m), b(n, m)
    integer :: i, j
    do i = 1, n
      do j = 2, m
        r(i, j) = (a(i, j) + r(i, j - 1)) / b(i, j)
      end do
    end do
  end subroutine
end module
program main
  use work
  integer, volatile :: n = 301, m = 203
  real(8), allocatable :: r(:, :), a(:, :), b(:, :)
  allocate(r(n, m), a(n, m), b(n, m))
  r = 1; a = 2; b = 3
  call ratios(n, m, r, a, b)
  print *, sum(r)
  stop
end program
