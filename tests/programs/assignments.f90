! Assignments that flang leaves to its library.
! REQUIRES: fortran
! RUN: mkdir -p %t.modules
! RUN: %force -O3 -march=native -ffp-contract=off -module-dir %t.modules --cases same,other | FileCheck %s
! RUN: %force -O2 -ffp-contract=off -module-dir %t.modules --facet-max-x86-level=1 --facet-parallel --cases same,other \
! RUN:   | FileCheck %s

module kernels
  implicit none
  real(8), allocatable :: u(:, :), v(:, :)
contains

  ! With another shape, the assignment gives u new storage.
  ! CHECK-DAG: same: @whole ran fast only
  ! CHECK-DAG: other: @whole ran original only
  subroutine whole(steps, n, m)
    integer, intent(in) :: steps, n, m
    integer :: t, i, j
    do t = 1, steps
      do j = 1, m
        do i = 1, n
          v(i, j) = 0.25d0 * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1))
        end do
      end do
      u = v
    end do
  end subroutine

  ! CHECK-DAG: same: @halo ran fast only
  subroutine halo(steps, n, m, a, b)
    integer, intent(in) :: steps, n, m
    real(8), intent(inout) :: a(0:n + 1, 0:m + 1), b(0:n + 1, 0:m + 1)
    integer :: t, i, j
    do t = 1, steps
      a(0, :) = a(1, :)
      a(:, m + 1) = a(:, m)
      do j = 1, m
        do i = 1, n
          b(i, j) = 0.25d0 * (a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1))
        end do
      end do
      a(1:n, 1:m) = b(1:n, 1:m)
    end do
  end subroutine

  ! The two sides overlap, and all of the right is read first.
  ! CHECK-DAG: same: @slide ran fast only
  subroutine slide(steps, n, k, z)
    integer, intent(in) :: steps, n, k
    complex(4), intent(inout) :: z(n + k)
    integer :: t, i
    do t = 1, steps
      z(1 + k:n + k) = z(1:n)
      do i = 1, n
        z(i) = z(i) + 1
      end do
    end do
  end subroutine

  ! CHECK-DAG: same: @assumed ran fast only
  subroutine assumed(steps, a)
    integer, intent(in) :: steps
    real(8), intent(inout) :: a(:, :)
    integer :: t, i, j
    do t = 1, steps
      do j = 2, size(a, 2)
        do i = 2, size(a, 1)
          a(i, j) = 0.5d0 * (a(i, j - 1) - a(i - 1, j))
        end do
      end do
      a(1, :) = a(2, :)
    end do
  end subroutine
end module

program main
  use kernels
  implicit none
  character(8) :: which
  complex(4) :: z(50)
  integer :: i, n, m, spare

  call get_command_argument(1, which)
  n = 36 + command_argument_count()
  m = n / 2
  spare = merge(0, 2, which == 'same')
  allocate(u(0:n + 1, 0:m + 1), v(0:n + 1 + spare, 0:m + 1))
  u(:, :) = reshape([(sin(1d0 * i), i=1, size(u))], shape(u))
  v = 1
  z = [(cmplx(i, -i), i=1, 50)]
  !dir$ noinline
  call whole(m / 3, n, m)
  !dir$ noinline
  call halo(m / 4, n + spare, m, u, v)
  !dir$ noinline
  call slide(m / 5, n, m / 6, z)
  !dir$ noinline
  call assumed(m / 6, u)
  print '(4z17)', u, v
  print *, z, shape(u)
end program
