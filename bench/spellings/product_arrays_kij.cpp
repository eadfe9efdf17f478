// std::array, with fixed sizes.
#include "harness.h"
#include <array>

template <size_t Rows, size_t Cols> using Matrix = std::array<std::array<double, Cols>, Rows>;

template <size_t N, size_t M, size_t P>
KERNEL void product(Matrix<N, M> &c, const Matrix<N, P> &a, const Matrix<P, M> &b) {
  for (size_t k = 0; k < P; ++k)
    for (size_t i = 0; i < N; ++i)
      for (size_t j = 0; j < M; ++j)
        c[i][j] += a[i][k] * b[k][j];
}

template <size_t Rows, size_t Cols> static Matrix<Rows, Cols> &filled() {
  return *reinterpret_cast<Matrix<Rows, Cols> *>(doubles(Rows * Cols));
}

void run() {
  auto &a = filled<700, 680>();
  auto &b = filled<680, 720>();
  auto &c = filled<700, 720>();
  TIMED(product(c, a, b));
}
