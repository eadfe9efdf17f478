! Columns run side by side, with a routine that has automatic arrays and takes its scalars by address.
! REQUIRES: fortran
! RUN: mkdir -p %t.modules
! RUN: %force -O3 -march=native -ffp-contract=off -module-dir %t.modules | FileCheck %s
! RUN: %force -O2 -ffp-contract=off -module-dir %t.modules | FileCheck %s
! RUN: %facet-fortran -O3 -march=native --facet-process-unprofitable -module-dir %t.modules -Rpass=facet -c %s -o %t.o 2>&1 \
! RUN:   | grep 'f90:4[0-9]:.*iterations side by side'

module kernels
  implicit none
contains
  subroutine column(nz, place, t, rain)
    integer, intent(in) :: nz, place
    real(8), intent(inout) :: t(nz)
    real(8), intent(out) :: rain
    real(8) :: c(nz), pivot, miss
    integer :: k, step
    rain = place
    do k = nz, 1, -1
      do step = 1, 9
        miss = t(k) + 0.3d0 * exp(t(k) / (t(k) + 23)) - sqrt(abs(rain))
        if (abs(miss) < 1d-3) exit
        t(k) = t(k) - miss / (1.5d0 + t(k) * t(k))
      end do
      if (t(k) > 1) rain = rain / t(k) + log(t(k) - 1)
      c(k) = 1 / (3 + abs(t(k)))
    end do
    do k = 2, nz
      pivot = 1 + c(k) * (1 - c(k - 1))
      t(k) = (t(k) + c(k - 1) * t(k - 1)) / pivot
    end do
  end subroutine

  ! CHECK: @columns ran fast only
  subroutine columns(n, nz, t, sums)
    integer, intent(in) :: n, nz
    real(8), intent(inout) :: t(nz, n), sums(n)
    real(8) :: rain
    integer :: i
    do i = 1, n
      call column(nz, i, t(:, i), rain)
      sums(i) = sums(i) + rain
    end do
  end subroutine
end module

program main
  use kernels
  implicit none
  real(8) :: t(19 * 40), total(40)
  integer :: i, n

  do n = 1 + command_argument_count(), 40, 13
    t = [(sin(1d0 * i), i=1, size(t))]
    total = 0
    !dir$ noinline
    call columns(n, 19 - n / 3, t, total)
    print '(4z17)', t, total
  end do
end program
