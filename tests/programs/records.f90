! Each cell of a grid has a record of three, but only the descriptor says so. Other lengths get the general version.
! REQUIRES: fortran
! RUN: mkdir -p %t.modules
! RUN: %force -O3 -march=native -ffp-contract=off -module-dir %t.modules | FileCheck %s
! RUN: %facet-fortran -O3 -march=x86-64-v4 -ffp-contract=off -module-dir %t.modules --facet-print-plan -c %s -o %t.o 2>&1 \
! RUN:   | FileCheck %s --check-prefix=PLAN

module kernels
  implicit none
  real, allocatable :: memory(:, :, :), strain(:, :), stress(:, :)
  real :: decay(3), weight(3)
contains
  ! CHECK: @relax ran fast only
  ! PLAN: plan for {{.*}}relax
  ! PLAN: memory, strides [12*
  subroutine relax(nx, ny)
    integer, intent(in) :: nx, ny
    integer :: i, j, m
    real :: total
    do j = 1, ny
      do i = 1, nx
        total = 0
        do m = 1, 3
          memory(m, i, j) = decay(m) * memory(m, i, j) - weight(m) * strain(i, j)
          total = total + weight(m) * memory(m, i, j)
        end do
        stress(i, j) = stress(i, j) + total
      end do
    end do
  end subroutine
end module

program main
  use kernels
  implicit none
  integer :: i, fields, nx, ny
  nx = 37 + command_argument_count()
  ny = 11 + command_argument_count()
  decay = [0.9, 0.8, 0.7] + command_argument_count()
  weight = [0.3, 0.2, 0.1] + command_argument_count()
  strain = reshape([(1.0 / i, i = 1, nx * ny)], [nx, ny])
  stress = strain
  do fields = 3, 4
    memory = reshape([(3.0 / i, i = 1, fields * nx * ny)], [fields, nx, ny])
    !dir$ noinline
    call relax(nx, ny)
    print *, memory, stress
  end do
end program
