program main
  use algebra
  implicit none
  interface
    subroutine product(n, c, a, b) bind(c)
      import
      integer(c_long), value :: n
      real(c_double) :: c(n, n), a(n, n), b(n, n)
    end subroutine
  end interface
  integer(c_long), parameter :: n = 200
  real(c_double), save :: a(n, n), b(n, n), c(n, n) = 0, d(n, n) = 0
  integer :: i
  a = spread([(i, i = 1, n)], 1, n)
  b = spread([(i, i = 1, n)], 2, n)
  call product(n, c, a, b)
  call multiply(n, d, a, b)
  if (any(c /= n * a * b) .or. any(d /= c) .or. calls /= 1) error stop
  print '(a)', 'right'
end program
