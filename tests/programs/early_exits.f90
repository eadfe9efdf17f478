! Cholesky by columns is blocked with its test of the pivot, also for an array of assumed shape.
! REQUIRES: fortran
! RUN: mkdir -p %t.modules
! RUN: %force -O3 -march=native -ffp-contract=off -module-dir %t.modules | FileCheck %s
! RUN: %facet-fortran -O3 -march=x86-64-v3 -ffp-contract=off -module-dir %t.modules -g -Rpass=facet -c %s -o %t.o 2>&1 \
! RUN:   | FileCheck %s --check-prefix=REMARK

module kernels
  implicit none
contains

  ! CHECK-DAG: @by_columns ran fast only
  subroutine by_columns(n, a, info)
    integer, intent(in) :: n
    real(8), intent(inout) :: a(:, :)
    integer, intent(out) :: info
    integer :: i, j, k
    ! REMARK: :[[#@LINE+1]]:{{.*}}optimised: {{.*}}packed a{{.*}}it takes no early exit
    do k = 1, n
      info = k
      if (a(k, k) <= 0) return
      a(k, k) = sqrt(a(k, k))
      do i = k + 1, n
        a(i, k) = a(i, k) / a(k, k)
      end do
      do j = k + 1, n
        do i = j, n
          a(i, j) = a(i, j) - a(i, k) * a(j, k)
        end do
      end do
    end do
    info = 0
  end subroutine
end module

program main
  use kernels
  implicit none
  real(8) :: a(230, 221)
  integer, volatile :: n = 221
  integer :: i, info
  a = reshape([(1d0 / i, i = 1, size(a))], shape(a))
  do i = 1, n
    a(i, i) = 3 + i
  end do
  !dir$ noinline
  call by_columns(n, a, info)
  print *, info, iparity(transfer(a, [0_8]))
end program
