! Pointers to arrays, arrays of them, and the compiler's temporaries.
! REQUIRES: fortran
! RUN: mkdir -p %t.modules
! RUN: %force -O3 -march=native -ffp-contract=off -module-dir %t.modules --cases alike,strided,unlike | FileCheck %s

module kernels
  implicit none
  type level
    complex(8), pointer :: wave(:)
  end type
  type model
    real(8), pointer :: basis(:, :)
    type(level), allocatable :: levels(:)
  end type
contains

  ! CHECK-DAG: alike: @through_pointers ran fast only
  ! CHECK-DAG: strided: @through_pointers ran original only
  ! CHECK-DAG: unlike: @through_pointers ran original only
  subroutine through_pointers(t, n, m)
    type(model), intent(inout) :: t
    integer, intent(in) :: n, m
    integer :: i, j, k
    do k = 1, size(t%levels)
      do j = 1, m
        do i = 1, n
          t%levels(k)%wave(i) = t%levels(k)%wave(i) * t%basis(i, j) + k
        end do
      end do
    end do
  end subroutine

  ! CHECK-DAG: alike: @with_temporary ran fast only
  subroutine with_temporary(n, m, w, x, y)
    integer, intent(in) :: n, m
    real(8), intent(in) :: w(n, n), x(n, m)
    real(8), intent(inout) :: y(n, m)
    integer :: j
    do j = 1, m
      y(:, j) = matmul(x(:, j), w) + y(:, j)
    end do
  end subroutine

  ! CHECK-DAG: alike: @down_columns ran fast only
  ! CHECK-DAG: strided: @down_columns ran fast only
  subroutine down_columns(total, part)
    real(8), intent(inout) :: total(:, :, :)
    real(8), intent(in) :: part(:, :, :)
    integer :: i, j, k
    do i = 1, size(total, 1)
      do j = 1, size(total, 2)
        do k = 2, size(total, 3)
          total(i, j, k) = total(i, j, k - 1) + part(i, j, k) / part(i, j, k - 1)
        end do
      end do
    end do
  end subroutine
end module

program main
  use kernels
  implicit none
  integer, parameter :: n = 37, m = 11, count = 5
  complex(8), target :: waves(2 * n, count)
  real(8), target :: basis(2 * n, m)
  real(8) :: w(n, n), y(n, m), total(n, m, count), part(n, 2 * m, count)
  type(model) :: t
  character(8) :: which
  integer :: i, k

  call get_command_argument(1, which)
  basis = reshape([(sin(1d0 * i), i=1, size(basis))], shape(basis))
  waves = reshape([(cmplx(cos(1d0 * i), i, 8), i=1, size(waves))], shape(waves))
  w = reshape([(cos(3d0 * i), i=1, size(w))], shape(w))
  y = 1
  t%basis => basis(:n, :)
  if (which == 'strided') t%basis => basis(::2, :)
  allocate (t%levels(count))
  do k = 1, count
    t%levels(k)%wave => waves(:, k)
  end do
  if (which == 'unlike') t%levels(count)%wave(0:) => waves(:, count)
  !dir$ noinline
  call through_pointers(t, size(y, 1) - command_argument_count(), m - command_argument_count())
  !dir$ noinline
  call with_temporary(n - command_argument_count(), m - command_argument_count(), w, basis, y)
  part = reshape([(2 + sin(2d0 * i), i=1, size(part))], shape(part))
  total = 3
  k = merge(-2, 1, which == 'strided')
  !dir$ noinline
  call down_columns(total(:, :, :count + 1 - command_argument_count()), part(:, merge(1, 2 * m, k > 0):merge(m, 1, k > 0):k, :))
  print '(4z17)', waves, y, total
end program
