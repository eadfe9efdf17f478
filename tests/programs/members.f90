! Arrays of one COMMON block.
! REQUIRES: fortran
! RUN: %force -O3 -march=native -ffp-contract=off --cases all | FileCheck %s

! CHECK-DAG: all: @product ran fast only
subroutine product(n)
  implicit real(8) (a-h, o-z)
  common /grids/ y(70), a(70, 70), b(73, 70), c(71, 70)
  do j = 1, n
    do i = 1, n
      do k = 1, n
        c(i, j) = c(i, j) + a(i, k) * b(k, j)
      end do
    end do
  end do
end subroutine

! The caller passes the first member, whose address is the block's.
! CHECK-DAG: all: @sums ran fast only
subroutine sums(n, s)
  implicit real(8) (a-h, o-z)
  dimension s(n)
  common /grids/ y(70), a(70, 70), b(73, 70), c(71, 70)
  do i = 1, n
    do j = 1, n
      s(i) = s(i) + b(i, j) * c(i, j)
    end do
  end do
end subroutine

program main
  implicit real(8) (a-h, o-z)
  common /grids/ y(70), a(70, 70), b(73, 70), c(71, 70)
  a = reshape([(sin(1d0 * i), i=1, size(a))], shape(a))
  b = reshape([(cos(1d0 * i), i=1, size(b))], shape(b))
  do n = command_argument_count(), 70, 23
    !dir$ noinline
    call product(n)
    !dir$ noinline
    call sums(n, y)
  end do
  print '(4z17)', y, c
end program
