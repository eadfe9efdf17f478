! Two pointers in each element of an array are every other entry of one table. The guard must not take the rows that
! are only read for rows that are written.
! REQUIRES: fortran
! RUN: mkdir -p %t.modules
! RUN: %force -O3 -march=native -ffp-contract=off -module-dir %t.modules | FileCheck %s

module kernels
  implicit none
  type level
    complex(8), pointer :: from(:), to(:)
  end type
  type model
    integer :: n, m
    real(8), pointer :: basis(:, :)
    type(level), allocatable :: levels(:)
  end type
contains
  ! CHECK: @project ran fast only
  subroutine project(t)
    type(model), intent(inout) :: t
    integer :: i, j, k
    do k = 1, size(t%levels)
      do j = 1, t%m
        do i = 1, t%n
          t%levels(k)%to(i) = t%levels(k)%to(i) + t%basis(i, j) * t%levels(k)%from(j)
        end do
      end do
    end do
  end subroutine
end module

program main
  use kernels
  implicit none
  type(model) :: t
  integer :: i, k
  t%n = 37 + command_argument_count()
  t%m = 11 + command_argument_count()
  allocate(t%basis(t%n, t%m), t%levels(5))
  t%basis = reshape([(1d0 / i, i = 1, t%n * t%m)], [t%n, t%m])
  do k = 1, 5
    allocate(t%levels(k)%from(t%m), t%levels(k)%to(t%n))
    t%levels(k)%from = [(cmplx(i, k, kind=8), i = 1, t%m)]
    t%levels(k)%to = 0
  end do
  !dir$ noinline
  call project(t)
  print *, (t%levels(k)%to, k = 1, 5)
end program
