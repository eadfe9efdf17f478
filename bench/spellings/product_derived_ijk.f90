! Allocatable components of a derived type.
module products
  implicit none
  type matrix
    real(8), allocatable :: at(:, :)
  end type
contains
  subroutine multiply(c, a, b)
    type(matrix) :: c, a, b
    integer :: i, j, k
    do i = 1, size(c%at, 1)
      do j = 1, size(c%at, 2)
        do k = 1, size(a%at, 2)
          c%at(i, j) = c%at(i, j) + a%at(i, k) * b%at(k, j)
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
  type(matrix) :: a, b, c
  integer :: n, m, p
  n = extent(720)
  m = extent(700)
  p = extent(680)
  allocate(a%at(n, p), b%at(p, m), c%at(n, m))
  call fill_doubles(a%at, size(a%at, kind=c_size_t))
  call fill_doubles(b%at, size(b%at, kind=c_size_t))
  call fill_doubles(c%at, size(c%at, kind=c_size_t))
  call start_clock()
  !dir$ noinline
  call multiply(c, a, b)
  call stop_clock()
  call observe(c%at, 8 * size(c%at, kind=c_size_t))
end subroutine
