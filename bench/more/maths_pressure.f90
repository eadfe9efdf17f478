! Pressure and saturation in each cell of an atmosphere, by powers and exponentials.
module thermodynamics
  implicit none
contains
  subroutine diagnose(nx, nz, density, theta, pressure, vapour)
    integer, intent(in) :: nx, nz
    real(8), intent(in) :: density(nx, nz), theta(nx, nz)
    real(8), intent(out) :: pressure(nx, nz), vapour(nx, nz)
    real(8) :: t
    integer :: i, k
    do k = 1, nz
      do i = 1, nx
        pressure(i, k) = 27.56d0 * ((2 + density(i, k)) * (300 + theta(i, k)))**1.4d0
        t = (300 + theta(i, k)) * (pressure(i, k) / 1d5)**0.286d0
        vapour(i, k) = 380 / pressure(i, k) * exp(17.27d0 * (t - 273) / (t - 36))
      end do
    end do
  end subroutine
end module

subroutine run() bind(C)
  use iso_c_binding
  use thermodynamics
  implicit none
  include "harness.inc"
  real(8), allocatable :: density(:, :), theta(:, :), pressure(:, :), vapour(:, :)
  integer :: nx, nz, steps, step
  nx = extent(300)
  nz = extent(100)
  steps = extent(40)
  allocate(density(nx, nz), theta(nx, nz), pressure(nx, nz), vapour(nx, nz))
  call fill_doubles(density, size(density, kind=c_size_t))
  call fill_doubles(theta, size(theta, kind=c_size_t))
  call start_clock()
  do step = 1, steps
    !dir$ noinline
    call diagnose(nx, nz, density, theta, pressure, vapour)
  end do
  call stop_clock()
  call observe(vapour, 8 * size(vapour, kind=c_size_t))
end subroutine
