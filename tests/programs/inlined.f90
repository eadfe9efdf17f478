! Dummy arguments are apart within one call, but not from one call to the next.
! REQUIRES: fortran
! RUN: mkdir -p %t.modules
! RUN: %force -O3 -march=native -ffp-contract=off -module-dir %t.modules | FileCheck %s

module kernels
  implicit none
contains
  subroutine gather(n, picks, x, y)
    integer :: n, picks(n), j
    real(8) :: x(*), y(n), running
    running = 0
    do j = 1, n
      running = (running + x(picks(j))) / 2.01d0
      y(j) = running
    end do
  end subroutine

  ! Each column's results are the next one's input.
  ! CHECK: @steps ran original only
  subroutine steps(n, picks, now, next)
    integer :: n, picks(n, n), i
    real(8), pointer, contiguous :: now(:, :), next(:, :)
    do i = 1, n
      call gather(n, picks(:, i), now(:, i), next(:, i))
    end do
  end subroutine
end module

program main
  use kernels
  implicit none
  real(8), target :: u(64, 65)
  real(8), pointer, contiguous :: now(:, :), next(:, :)
  integer :: picks(64, 64), i, j
  u = reshape([((real(j * j + i, 8), j=1, 64), i=1, 65)], shape(u))
  picks = reshape([((65 - j, j=1, 64), i=1, 64)], shape(picks))
  now => u(:, 1:64)
  next => u(:, 2:65)
  !dir$ noinline
  call steps(64 + command_argument_count(), picks, now, next)
  print '(4z17)', u
end program
