! Allocatable arrays in a module.
module products
  implicit none
  real(8), allocatable :: a(:, :), b(:, :), c(:, :)
contains
  subroutine multiply()
    integer :: i, j, k
    do k = 1, ubound(a, 2)
      do i = 1, ubound(c, 1)
        do j = 1, ubound(c, 2)
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine
end module

subroutine run() bind(C)
  use iso_c_binding
  use products
  implicit none
  include "harness.inc"
  integer :: n, m, p
  n = extent(720)
  m = extent(700)
  p = extent(680)
  allocate(a(n, p), b(p, m), c(n, m))
  call fill_doubles(a, size(a, kind=c_size_t))
  call fill_doubles(b, size(b, kind=c_size_t))
  call fill_doubles(c, size(c, kind=c_size_t))
  call start_clock()
  !dir$ noinline
  call multiply()
  call stop_clock()
  call observe(c, 8 * size(c, kind=c_size_t))
end subroutine
