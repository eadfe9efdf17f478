module algebra
  use iso_c_binding
  implicit none
  integer :: calls = 0
contains
  subroutine multiply(n, c, a, b) bind(c)
    integer(c_long), value :: n
    real(c_double), intent(inout) :: c(n, n)
    real(c_double), intent(in) :: a(n, n), b(n, n)
    integer :: i, j, k
    do i = 1, n
      do j = 1, n
        do k = 1, n
          c(j, i) = c(j, i) + a(k, i) * b(j, k)
        end do
      end do
    end do
    calls = calls + 1
    ! This needs flang's runtime.
    write (0, '(a, i0)') 'calls: ', calls
  end subroutine
end module
