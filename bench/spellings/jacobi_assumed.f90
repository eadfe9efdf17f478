! Loops over assumed-shape arrays.
module plates
  implicit none
contains
  subroutine smooth(steps, u, v)
    integer :: steps, t, i, j
    real(8) :: u(:, :), v(:, :)
    do t = 1, steps
      do j = 2, size(u, 2) - 1
        do i = 2, size(u, 1) - 1
          v(i, j) = 0.25d0 * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1))
        end do
      end do
      do j = 2, size(u, 2) - 1
        do i = 2, size(u, 1) - 1
          u(i, j) = 0.25d0 * (v(i - 1, j) + v(i + 1, j) + v(i, j - 1) + v(i, j + 1))
        end do
      end do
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
  call smooth(steps, u, v)
  call stop_clock()
  call observe(u, 8 * size(u, kind=c_size_t))
end subroutine
