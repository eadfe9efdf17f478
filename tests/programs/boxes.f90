! OpenMP's collapse as flang spells it, and one counter that is taken apart by hand.
! REQUIRES: fortran
! RUN: mkdir -p %t.modules
! RUN: %force -O3 -march=native -ffp-contract=off -fopenmp -module-dir %t.modules | FileCheck %s

module kernels
  implicit none
contains

  ! CHECK-DAG: @stencil ran fast
  subroutine stencil(u, v, most)
    real(8), intent(in) :: u(:, :, :)
    real(8), intent(inout) :: v(:, :, :), most
    integer :: i, j, k
    !$omp parallel do collapse(3) reduction(max: most) num_threads(3)
    do k = 2, size(u, 3)
      do j = size(u, 2) - 1, 1, -1
        do i = 2, size(u, 1)
          v(i, j, k) = u(i - 1, j, k) + u(i, j + 1, k) - u(i, j, k - 1)
          most = max(most, abs(v(i, j, k)) + 1)
        end do
      end do
    end do
  end subroutine

  ! CHECK-DAG: @by_hand ran fast
  subroutine by_hand(first, last, n, m, u, v)
    integer, intent(in) :: first, last, n, m
    real(8), intent(in) :: u(n, m, *)
    real(8), intent(inout) :: v(*)
    integer :: at
    do at = first, last
      v(at) = v(at) + u(n - mod(at - 1, n), mod((at - 1) / n, m) + 1, (at - 1) / (n * m) + 1)
    end do
  end subroutine
end module

program boxes
  use kernels
  implicit none
  integer, parameter :: sizes(3, 5) = reshape([1, 1, 1, 2, 9, 30, 33, 2, 7, 17, 16, 15, 70, 9, 2], [3, 5])
  real(8), allocatable :: u(:, :, :), v(:, :, :)
  real(8) :: most
  integer :: trial, at
  do trial = 1, size(sizes, 2)
    u = reshape([(1d0 / at, at = 1, product(sizes(:, trial)))], sizes(:, trial))
    v = -u
    most = 0
    call stencil(u, v, most)
    !dir$ noinline
    call by_hand(1 + size(u) / 5, size(u) - size(u) / 7, size(u, 1), size(u, 2), u, v)
    print *, most, v
  end do
end program
