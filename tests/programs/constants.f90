! flang's temporaries, where inlining makes the extents constants.
! REQUIRES: fortran
! RUN: mkdir -p %t.modules
! RUN: %force -O3 -march=native -mllvm -inline-threshold=20000 -ffp-contract=off -module-dir %t.modules | FileCheck %s
! RUN: %facet-fortran -O3 -march=x86-64-v3 -mllvm -inline-threshold=20000 -ffp-contract=off -module-dir %t.modules -g -c %s -o %t.o -Rpass=facet -Rpass-missed=facet 2>&1 \
! RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not=calloc --implicit-check-not="mixed types"
! REMARK: remark: optimised

module kernels
  implicit none
  integer, parameter :: n = 500, m = 520
contains

  subroutine multiply(rows, columns, weights, x, y)
    integer, intent(in) :: rows, columns
    real(8), intent(in) :: weights(rows, columns), x(rows, 40)
    real(8), intent(inout) :: y(columns, 40)
    integer :: s
    do s = 1, 40
      y(:, s) = matmul(x(:, s), weights) + y(:, s)
    end do
  end subroutine

  subroutine shift(steps, u, v)
    integer, intent(in) :: steps
    real(8), intent(inout), contiguous :: u(:, :), v(:, :)
    integer :: step
    do step = 1, steps
      v = 0.5d0 * u + cshift(u, 1, 1) - 2 * cshift(u, -1, 1)
      u = 0.25d0 * v + cshift(v, 1, 2)
    end do
  end subroutine

  ! LLVM makes one call of the product's allocation and its zeros.
  ! CHECK-DAG: @forward ran fast only
  subroutine forward(weights, x, y)
    real(8) :: weights(n, m), x(n, 40), y(m, 40)
    call multiply(n, m, weights, x, y)
  end subroutine

  ! The cell that goes round is copied as an integer.
  ! CHECK-DAG: @shifted ran fast only
  subroutine shifted(steps, u, v)
    integer :: steps
    real(8) :: u(n, m), v(n, m)
    call shift(steps, u, v)
  end subroutine
end module

program constants
  use kernels
  implicit none
  real(8), allocatable :: u(:, :), v(:, :), y(:, :)
  integer :: i
  u = reshape([(sin(real(i, 8)), i = 1, n * m)], [n, m])
  v = u / 3
  y = reshape([(cos(real(i, 8)), i = 1, m * 40)], [m, 40])
  !dir$ noinline
  call forward(u, v, y)
  !dir$ noinline
  call shifted(3 + command_argument_count(), u, v)
  print '(z16)', iparity(transfer(y, [0_8])), iparity(transfer(u, [0_8])), iparity(transfer(v, [0_8]))
end program
