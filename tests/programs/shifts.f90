! Circular shifts, remainders that wrap round, and a triangle that is packed by columns.
! REQUIRES: fortran
! RUN: mkdir -p %t.modules
! RUN: %force -O3 -march=native -ffp-contract=off -module-dir %t.modules --cases wide,narrow | FileCheck %s

module kernels
  implicit none
contains

  ! CHECK-DAG: wide: @shifted ran fast only
  ! CHECK-DAG: narrow: @shifted ran original only
  subroutine shifted(steps, u, v)
    integer, intent(in) :: steps
    real(8), intent(inout), contiguous :: u(:, :), v(:, :)
    integer :: step
    do step = 1, steps
      v = 0.5d0 * v + cshift(u, 1, 1) - 2 * cshift(u, -1, 1) + 3 * cshift(u, 1, 2) - 5 * cshift(u, -1, 2)
    end do
  end subroutine

  ! CHECK-DAG: wide: @wrapped ran fast only
  subroutine wrapped(n, m, u, v)
    integer, intent(in) :: n, m
    real(8), intent(in) :: u(n, m)
    real(8), intent(inout) :: v(n, m)
    integer :: i, j
    do j = 1, m
      do i = 1, n
        v(i, j) = v(i, j) + u(modulo(i, n) + 1, j) - 2 * u(modulo(i - 2, n) + 1, j) + 3 * u(i, mod(j, m) + 1)
      end do
    end do
  end subroutine

  ! CHECK-DAG: wide: @packed ran fast only
  subroutine packed(n, m, u, t)
    integer, intent(in) :: n, m
    real(8), intent(in) :: u(n, m)
    real(8), intent(inout) :: t(*)
    integer :: i, j, k
    do k = 1, m
      do j = 1, n
        do i = 1, j
          t(i + j * (j - 1) / 2) = t(i + j * (j - 1) / 2) + u(i, k) * u(j, k)
        end do
      end do
    end do
  end subroutine

  ! A clamp that is no extent, round a divisor and a subscript.
  ! CHECK-DAG: wide: @clamped ran
  subroutine clamped(n, m, p, picks, v)
    integer, intent(in) :: n, m, p, picks(-1:1)
    real(8), intent(inout) :: v(n, m)
    integer :: i, j, rest, pick, shift
    rest = mod(100, max(p, 0) + 1)
    pick = picks(min(p, 0))
    shift = mod(-1, m + merge(n, 0, p < 0))
    do j = 1, m
      do i = 1, n
        v(i, j) = v(i, j) + rest * j + pick * i + shift + max(p, 0)
      end do
    end do
  end subroutine
end module

program main
  use kernels
  implicit none
  real(8), allocatable :: u(:, :), v(:, :), t(:)
  character(8) :: which
  integer :: i, n, m

  call get_command_argument(1, which)
  n = merge(37, 1, which == 'wide')
  m = 10 + command_argument_count()
  u = reshape([(sin(1d0 * i), i=1, n * m)], [n, m])
  v = u
  t = [(1d0, i=1, n * (n + 1) / 2)]
  !dir$ noinline
  call shifted(m / 3, u, v)
  !dir$ noinline
  call wrapped(n, m, u, v)
  !dir$ noinline
  call packed(n, m, u, t)
  !dir$ noinline
  call clamped(n, m, -command_argument_count(), [n, m, 3], v)
  print '(4z17)', v, t
end program
