! Fortran's arrays: explicit shape, lower bounds, descriptors, derived types and array syntax.
! REQUIRES: fortran
! RUN: mkdir -p %t.modules
! RUN: %force -O3 -march=native -ffp-contract=off -module-dir %t.modules | FileCheck %s

module kernels
  implicit none
  type grid
    real(8), allocatable :: cells(:, :)
    real(8) :: weight
  end type
contains

  ! CHECK-DAG: @derived_type ran fast
  subroutine derived_type(g, a)
    type(grid), intent(inout) :: g
    real(8), allocatable, intent(in) :: a(:, :)
    integer :: i, j
    do i = lbound(a, 1), ubound(a, 1)
      do j = lbound(a, 2) + 1, ubound(a, 2)
        g%cells(i, j) = g%cells(i, j - 1) + g%weight * a(i, j)
      end do
    end do
  end subroutine

  ! CHECK-DAG: @explicit_shape ran fast
  subroutine explicit_shape(n, m, p, c, a, b)
    integer, intent(in) :: n, m, p
    real(8), intent(inout) :: c(n, m)
    real(8), intent(in) :: a(n, p), b(p, m)
    integer :: i, j, k
    do i = 1, n
      do j = 1, m
        do k = 1, p
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine

  ! CHECK-DAG: @lower_bounds ran fast
  subroutine lower_bounds(n, m, c)
    integer, intent(in) :: n, m
    real(8), intent(inout) :: c(0:n - 1, -1:m - 2)
    integer :: i, j
    do i = n - 1, 0, -2
      do j = 0, m - 2
        c(i, j) = c(i, j) + 0.5d0 * c(i, j - 1)
      end do
    end do
  end subroutine

  ! CHECK-DAG: @assumed_shape ran fast
  subroutine assumed_shape(c, a, b)
    real(8), intent(inout) :: c(:, :)
    real(8), intent(in) :: a(:, :), b(:, :)
    real(8) :: total
    integer :: i, j, k
    do i = 1, size(c, 1)
      do j = 1, size(c, 2)
        total = 0
        do k = 1, size(a, 2)
          total = total + a(i, k) * b(k, j)
        end do
        c(i, j) = total
      end do
    end do
  end subroutine

  ! CHECK-DAG: @array_syntax ran fast
  subroutine array_syntax(n, m, p, c, a, b)
    integer, intent(in) :: n, m, p
    real(8), intent(inout) :: c(n, m)
    real(8), intent(in) :: a(n, p), b(p, m)
    integer :: j, k
    do j = 1, m
      do k = 1, p
        c(:, j) = c(:, j) - a(:, k) * b(k, j)
      end do
    end do
  end subroutine
end module

program main
  use kernels
  implicit none
  integer, parameter :: sizes(3, 7) = reshape( &
    [0, 3, 2,  4, 3, 0,  1, 1, 1,  7, 8, 9,  16, 16, 16,  33, 17, 6,  70, 47, 66], [3, 7])
  integer :: at
  do at = 1, size(sizes, 2)
    call trial(sizes(1, at), sizes(2, at), sizes(3, at))
  end do
contains

  subroutine trial(n, m, p)
    integer, intent(in) :: n, m, p
    real(8) :: c(n, m), a(n, p), b(p, m)
    type(grid) :: g, h
    call fill(c, n * m)
    g = grid(c, 0.3d0)
    h = g
    !dir$ noinline
    call derived_type(g, h%cells)
    call show('derived_type', g%cells)
    call fill(a, n * p)
    call fill(b, p * m)
    !dir$ noinline
    call explicit_shape(n, m, p, c, a, b)
    call show('explicit_shape', c)
    !dir$ noinline
    call lower_bounds(n, m, c)
    call show('lower_bounds', c)
    !dir$ noinline
    call array_syntax(n, m, p, c, a, b)
    call show('array_syntax', c)
    !dir$ noinline
    call assumed_shape(c, a, b)
    call show('assumed_shape', c)
    !dir$ noinline
    call assumed_shape(c(1:n:2, m:1:-1), a(1:n:2, :), b)
    call show('assumed_shape on sections', c)
  end subroutine

  subroutine fill(cells, count)
    integer, intent(in) :: count
    real(8), intent(out) :: cells(count)
    integer(8), save :: state = 1
    integer :: i
    do i = 1, count
      state = mod(state * 48271, 2147483647_8)
      cells(i) = state / 1073741823.5d0 - 1
    end do
  end subroutine

  subroutine show(label, cells)
    character(*), intent(in) :: label
    real(8), intent(in) :: cells(:, :)
    print '(a, 2i4, /, (4z17))', label, shape(cells), cells
  end subroutine
end program
