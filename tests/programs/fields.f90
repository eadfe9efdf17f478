! Fields that share one array, and sections of a derived type's arrays.
! REQUIRES: fortran
! RUN: mkdir -p %t.modules
! RUN: %force -O3 -march=native -ffp-contract=off -module-dir %t.modules --cases all | FileCheck %s
! RUN: %facet-fortran -O3 -march=x86-64-v3 -ffp-contract=off -module-dir %t.modules -g -Rpass=facet -c %s -o %t.o 2>&1 \
! RUN:   | FileCheck %s --check-prefix=REMARK

module kernels
  implicit none
  type grid
    real(8), allocatable :: old(:, :), new(:, :)
  end type
  real(8), allocatable :: state(:, :, :)
  real(8) :: s
contains

  ! CHECK-DAG: all: @of_argument ran fast only
  ! REMARK-DAG: :[[#@LINE+4]]:{{.*}} optimised: {{.*}}unrolled and jammed
  subroutine of_argument(q)
    real(8), intent(inout) :: q(:, :, :)
    integer :: i, j, k
    do j = 1, size(q, 2)
      do i = 1, size(q, 1)
        do k = 1, size(q, 1)
          q(i, j, 2) = q(i, j, 2) + q(k, i, 3) * q(k, j, 1)
        end do
      end do
    end do
  end subroutine

  ! CHECK-DAG: all: @of_module ran fast only
  ! REMARK-DAG: :[[#@LINE+4]]:{{.*}} optimised: {{.*}}unrolled and jammed
  subroutine of_module(n)
    integer, intent(in) :: n
    integer :: i, j, k
    do j = 1, n
      do i = 1, n
        s = 0
        do k = 1, n
          s = s + state(i, k, 2) * state(k, j, 3)
        end do
        state(i, j, 1) = s
      end do
    end do
  end subroutine

  ! flang's library copies the section one element at a time, so even small grids gain.
  ! CHECK-DAG: all: @copy_back ran fast only
  ! REMARK-DAG: :[[#@LINE+5]]:{{.*}} optimised: {{.*}}; runs when it spans {{[0-9]{1,4} }}
  subroutine copy_back(g, n, steps)
    type(grid), intent(inout) :: g
    integer, intent(in) :: n, steps
    integer :: i, j, t
    do t = 1, steps
      do j = 2, n - 1
        do i = 2, n - 1
          g%new(i, j) = (g%old(i - 1, j) + g%old(i + 1, j) + g%old(i, j - 1) + g%old(i, j + 1)) / 4
        end do
      end do
      g%old(2:n - 1, 2:n - 1) = g%new(2:n - 1, 2:n - 1)
    end do
  end subroutine
end module

program main
  use kernels
  implicit none
  type(grid) :: g
  integer :: i, n

  n = 36 + command_argument_count()
  state = reshape([(sin(1d0 * i), i=1, 3 * n * n)], [n, n, 3])
  g = grid(state(:, :, 1), state(:, :, 2))
  !dir$ noinline
  call of_argument(state)
  !dir$ noinline
  call of_module(n)
  !dir$ noinline
  call copy_back(g, n, n - 30)
  print '(4z17)', state, s, g%old, g%new
end program
