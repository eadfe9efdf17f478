! Physics in each column of an atmosphere: condensation, rain, and implicit mixing with automatic arrays.
module physics
  implicit none
contains
  subroutine column(nz, dt, t, q, rain)
    integer, intent(in) :: nz
    real(8), intent(in) :: dt
    real(8), intent(inout) :: t(nz), q(nz)
    real(8), intent(out) :: rain
    real(8) :: mixing(nz), c(nz), most, excess, pivot
    integer :: k
    rain = 0
    do k = nz, 1, -1
      most = 0.3d0 * exp(17.27d0 * t(k) / (t(k) + 23.7d0))
      excess = (q(k) - most) / (1 + 0.7d0 * most)
      if (excess < 0) excess = -min(rain, -0.1d0 * excess)
      q(k) = q(k) - excess
      t(k) = t(k) + 0.2d0 * excess
      rain = rain + excess
    end do
    do k = 1, nz - 1
      mixing(k) = dt * (0.01d0 + sqrt(max(t(k) - t(k + 1), 0d0)))
    end do
    mixing(nz) = 0
    pivot = 1 + mixing(1)
    t(1) = t(1) / pivot
    do k = 2, nz
      c(k - 1) = mixing(k - 1) / pivot
      pivot = 1 + mixing(k) + mixing(k - 1) * (1 - c(k - 1))
      t(k) = (t(k) + mixing(k - 1) * t(k - 1)) / pivot
    end do
    do k = nz - 1, 1, -1
      t(k) = t(k) + c(k) * t(k + 1)
    end do
  end subroutine

  subroutine columns(n, nz, t, q, rain)
    integer, intent(in) :: n, nz
    real(8), intent(inout) :: t(nz, n), q(nz, n)
    real(8), intent(out) :: rain(n)
    integer :: i
    do i = 1, n
      call column(nz, 0.5d0, t(:, i), q(:, i), rain(i))
    end do
  end subroutine
end module

subroutine run() bind(C)
  use iso_c_binding
  use physics
  implicit none
  include "harness.inc"
  real(8), allocatable :: t(:, :), q(:, :), rain(:)
  integer :: n, nz, steps, step
  n = extent(4000)
  nz = extent(60)
  steps = extent(10)
  allocate(t(nz, n), q(nz, n), rain(n))
  call fill_doubles(t, size(t, kind=c_size_t))
  call fill_doubles(q, size(q, kind=c_size_t))
  call start_clock()
  do step = 1, steps
    !dir$ noinline
    call columns(n, nz, t, q, rain)
  end do
  call stop_clock()
  call observe(t, 8 * size(t, kind=c_size_t))
  call observe(q, 8 * size(q, kind=c_size_t))
  call observe(rain, 8 * size(rain, kind=c_size_t))
end subroutine
