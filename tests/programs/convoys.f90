! Sweeps over allocatable arrays, with array syntax and flags between them, take turns.
! RUN: %trace -O3 -march=native -ffp-contract=off --facet-prefer-convoys | FileCheck %s
! CHECK: @{{.*}}advance convoy ran fast only

module ocean
  implicit none
  real(8), allocatable :: tracer(:, :, :), flux(:, :, :), mask(:, :, :)
  logical :: is_masked
contains
  subroutine advance(ni, nj, nk)
    integer, intent(in) :: ni, nj, nk
    integer :: i, j, k
    do k = 1, nk - 1
      do j = 1, nj
        do i = 1, ni
          flux(i, j, k) = tracer(i, j, k + 1) - tracer(i - 1, j, k)
        end do
      end do
    end do
    flux(:, :, nk) = 0
    if (is_masked) flux(:, :, :) = flux * mask
    do k = 2, nk
      do j = 2, nj
        do i = 1, ni
          tracer(i, j, k) = tracer(i, j, k) + (flux(i, j, k) - flux(i, j - 1, k - 1)) / 3
        end do
      end do
    end do
  end subroutine
end module

program main
  use ocean
  implicit none
  integer :: n, i
  do n = 3, 8
    allocate(tracer(0:11, n + 2, n), flux(11, n + 2, n), mask(11, n + 2, n))
    tracer = reshape([(1d0 / i, i = 1, size(tracer))], shape(tracer))
    mask = tracer(1:, :, :) + 1
    is_masked = n > 5
    call advance(11, n + 2, n)
    print '(z16)', sum(tracer * tracer), sum(flux)
    deallocate(tracer, flux, mask)
  end do
end program
