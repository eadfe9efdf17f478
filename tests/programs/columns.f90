! Columns whose depth is data, searches down columns, and INT in vectors.
! RUN: %force -O3 -march=native -ffp-contract=off | FileCheck %s
! RUN: %force -O2 -ffp-contract=off --facet-parallel | FileCheck %s
! RUN: %facet-fortran -O3 -march=x86-64-v4 -ffp-contract=off -Rpass=facet -Rpass-missed=facet -c %s -o %t.o \
! RUN:   2>&1 | FileCheck %s --check-prefix=REMARK

! Cells below the floor keep their values.
! CHECK-DAG: @pressure ran fast only
subroutine pressure(ni, nj, nk, depth, rho, p)
  integer :: ni, nj, nk, depth(ni, nj), i, j, k
  real(8) :: rho(ni, nj, nk), p(ni, nj, nk), s
  ! REMARK-DAG: :[[#@LINE+1]]:3: remark: optimised: {{.*}} in lockstep
  do j = 1, nj
    do i = 1, ni
      s = 0
      do k = 1, depth(i, j)
        s = s + 9.81d0 * rho(i, j, k)
        p(i, j, k) = s
      end do
    end do
  end do
end subroutine

! The twin: each column reads its neighbour's new values.
! CHECK-DAG: @leaning ran fast only
subroutine leaning(ni, nj, nk, depth, p)
  integer :: ni, nj, nk, depth(ni, nj), i, j, k
  real(8) :: p(ni, nj, nk)
  do j = 2, nj
    do i = 2, ni
      do k = 1, depth(i, j)
        p(i, j, k) = 0.5d0 * p(i, j, k) + 0.3d0 * p(i - 1, j, k) + 0.1d0 * p(i, j - 1, k)
      end do
    end do
  end do
end subroutine

! With too short a pitch, one column's cell is the next one's of the level above.
! CHECK-DAG: @pitched ran fast and original
subroutine pitched(ni, pitch, depth, p)
  integer :: ni, pitch, depth(ni), i, k
  real(8) :: p(*)
  if (pitch < 1) return
  do i = 1, ni
    do k = 0, depth(i) - 1
      p(i + int(pitch, 8) * k) = 0.5d0 * p(i + int(pitch, 8) * k) + i
    end do
  end do
end subroutine

! CHECK-DAG: @crossing ran fast only
subroutine crossing(ni, nj, nk, q, level)
  integer :: ni, nj, nk, i, j, k
  real(8) :: q(ni, nj, nk), level(ni, nj)
  ! REMARK-DAG: :[[#@LINE+1]]:3: remark: optimised: {{.*}} in lockstep
  do j = 1, nj
    do i = 1, ni
      do k = nk, 2, -1
        if (q(i, j, k) < 0.2d0 .and. q(i, j, k - 1) >= 0.2d0) then
          level(i, j) = k + (0.2d0 - q(i, j, k)) / (q(i, j, k - 1) - q(i, j, k))
          exit
        end if
      end do
    end do
  end do
end subroutine

! Some values are out of range.
! CHECK-DAG: @truncated ran fast only
subroutine truncated(ni, nj, x, whole, long)
  integer :: ni, nj, i, j, whole(ni, nj)
  integer(8) :: long(ni, nj)
  real(8) :: x(ni, nj)
  do i = 1, ni
    do j = 1, nj
      whole(i, j) = int(3d9 * x(i, j) - 1d7)
      long(i, j) = int(real(-1d19 * x(i, j)), 8)
    end do
  end do
end subroutine

program columns
  use ieee_exceptions
  implicit none
  integer, parameter :: sizes(3, 6) = reshape([2, 2, 2, 3, 9, 4, 9, 2, 5, 16, 16, 16, 33, 17, 6, 70, 5, 31], [3, 6])
  integer :: t, ni, nj, nk, n
  integer, allocatable :: depth(:, :)
  integer(8), allocatable :: long(:, :)
  real(8), allocatable :: q(:, :, :), p(:, :, :)
  logical :: flags(size(ieee_usual))
  do t = 1, size(sizes, 2)
    ni = sizes(1, t); nj = sizes(2, t); nk = sizes(3, t)
    q = reshape([(modulo(n * 0.6180339887d0, 1d0), n = 1, ni * nj * nk)], [ni, nj, nk])
    p = 1 - q
    depth = int(q(:, :, 1) * (nk + 1))
    long = depth
    !dir$ noinline
    call pressure(ni, nj, nk, depth, q, p)
    !dir$ noinline
    call leaning(ni, nj, nk, depth, p)
    !dir$ noinline
    call pitched(ni, ni, depth, p)
    !dir$ noinline
    call pitched(ni, ni - 1, depth, p)
    !dir$ noinline
    call crossing(ni, nj, nk, q, p)
    call ieee_set_flag(ieee_usual, .false.)
    !dir$ noinline
    call truncated(ni, nj, q, depth, long)
    call ieee_get_flag(ieee_usual, flags)
    print '(4z17)', p
    print *, depth, long, flags
  end do
end program
