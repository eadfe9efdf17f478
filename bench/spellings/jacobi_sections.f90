! Sections of explicit-shape arrays.
module plates
  implicit none
contains
  subroutine smooth(steps, n, m, u, v)
    integer :: steps, n, m, t
    real(8) :: u(n, m), v(n, m)
    do t = 1, steps
      v(2:n-1, 2:m-1) = 0.25d0 * (u(:n-2, 2:m-1) + u(3:, 2:m-1) + u(2:n-1, :m-2) + u(2:n-1, 3:))
      u(2:n-1, 2:m-1) = 0.25d0 * (v(:n-2, 2:m-1) + v(3:, 2:m-1) + v(2:n-1, :m-2) + v(2:n-1, 3:))
    end do
  end subroutine
end module

subroutine run() bind(C)
  use iso_c_binding
  use plates
  implicit none
  include "harness.inc"
  real(8), allocatable :: u(:, :), v(:, :)
  integer :: steps, n, m
  steps = extent(30)
  n = extent(2100)
  m = extent(2200)
  allocate(u(n, m), v(n, m))
  call fill_doubles(u, size(u, kind=c_size_t))
  call fill_doubles(v, size(v, kind=c_size_t))
  call start_clock()
  !dir$ noinline
  call smooth(steps, n, m, u, v)
  call stop_clock()
  call observe(u, 8 * size(u, kind=c_size_t))
end subroutine
