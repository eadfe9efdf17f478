! Array syntax over assumed-shape arrays.
module products
  implicit none
contains
  subroutine multiply(c, a, b)
    real(8) :: c(:, :), a(:, :), b(:, :)
    integer :: j, k
    do j = 1, size(b, 2)
      do k = 1, size(b, 1)
        c(:, j) = c(:, j) + a(:, k) * b(k, j)
      end do
    end do
  end subroutine
end module

subroutine run() bind(C)
  use iso_c_binding
  use products
  implicit none
  include "harness.inc"
  real(8), allocatable :: a(:, :), b(:, :), c(:, :)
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
  call multiply(c, a, b)
  call stop_clock()
  call observe(c, 8 * size(c, kind=c_size_t))
end subroutine
