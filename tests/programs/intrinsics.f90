! Intrinsics that flang leaves to libm, or to its own library.
! REQUIRES: fortran
! RUN: mkdir -p %t.modules
! RUN: %force -O3 -march=native -ffp-contract=off -module-dir %t.modules | FileCheck %s
! RUN: %force -O2 -ffp-contract=off -module-dir %t.modules --facet-prefer-gangs | FileCheck %s
! RUN: %facet-fortran -O3 --facet-process-unprofitable -module-dir %t.modules %s -o %t.stops
! RUN: not --crash %t.stops zero 2>&1 | FileCheck %s --check-prefix=STOPS
! STOPS: MODULO with P==0

module kernels
  implicit none
contains

  ! CHECK-DAG: @special ran fast only
  subroutine special(n, m, u, v)
    integer :: n, m, i, j
    real(8) :: u(n, m), v(n, m)
    do i = 1, n
      do j = 1, m
        v(i, j) = v(i, j) + erfc(u(i, j)) + bessel_j0(u(i, 1)) + erfc_scaled(u(1, j)) + exponent(u(i, j)) * fraction(v(i, j))
      end do
    end do
  end subroutine

  ! CHECK-DAG: @waves ran fast only
  subroutine waves(n, m, u, z)
    integer :: n, m, i, j
    real(8) :: u(n, m)
    complex :: z(n, m)
    do i = 1, n
      do j = 1, m
        z(i, j) = z(i, j) * exp(cmplx(0, u(i, j), 8)) + abs(z(i, j)) + sqrt(z(i, j))**m
      end do
    end do
  end subroutine

  ! CHECK-DAG: @wrapped ran fast only
  subroutine wrapped(n, m, box, u, v)
    integer :: n, m, i, j
    real(8) :: box, u(n, m), v(n, m)
    do i = 1, n
      do j = 1, m
        v(i, j) = modulo(v(i, j) + u(i, j), box) + mod(real(u(i, j)), 0.25)
      end do
    end do
  end subroutine
end module

program main
  use kernels
  implicit none
  real(8), allocatable :: u(:, :), v(:, :)
  complex, allocatable :: z(:, :)
  integer :: i, n, m

  n = 37 + command_argument_count()
  m = 10 + command_argument_count()
  u = reshape([(sin(1d0 * i), i=1, n * m)], [n, m])
  v = u
  z = cmplx(u, 1 - u)
  !dir$ noinline
  call special(n, m, u, v)
  !dir$ noinline
  call waves(n, m, u, z)
  !dir$ noinline
  call wrapped(n, m, 0.7d0 * (1 - command_argument_count()), u, v)
  print '(4z17)', v
  print '(8z9)', z
end program
