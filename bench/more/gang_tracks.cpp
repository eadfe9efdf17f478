// A Kalman filter for each of many tracks, with a small class of matrices.
#include "harness.h"

#include <array>

template <int R, int C> struct Matrix {
  std::array<float, R * C> cells{};
  float &operator()(int i, int j) { return cells[i * C + j]; }
  float operator()(int i, int j) const { return cells[i * C + j]; }
  Matrix<C, R> transposed() const {
    Matrix<C, R> t;
    for (int i = 0; i < R; i++)
      for (int j = 0; j < C; j++)
        t(j, i) = (*this)(i, j);
    return t;
  }
};

template <int R, int K, int C> Matrix<R, C> operator*(const Matrix<R, K> &a, const Matrix<K, C> &b) {
  Matrix<R, C> c;
  for (int i = 0; i < R; i++)
    for (int j = 0; j < C; j++)
      for (int k = 0; k < K; k++)
        c(i, j) += a(i, k) * b(k, j);
  return c;
}

KERNEL void fit(int tracks, int hits, const float *seen, float dt, float *result) {
  for (int t = 0; t < tracks; t++) {
    Matrix<6, 6> p, move;
    Matrix<6, 1> x;
    for (int i = 0; i < 6; i++)
      p(i, i) = 10, move(i, i) = 1;
    for (int i = 0; i < 3; i++)
      move(i, i + 3) = dt;
    for (int h = 0; h < hits; h++) {
      x = move * x;
      p = move * p * move.transposed();
      for (int axis = 0; axis < 3; axis++) {
        float z = seen[(t * hits + h) * 3 + axis], spread = p(axis, axis) + 0.1f + z * z, miss = z - x(axis, 0);
        Matrix<6, 6> before = p;
        for (int i = 0; i < 6; i++) {
          float gain = before(i, axis) / spread;
          x(i, 0) += gain * miss;
          for (int j = 0; j < 6; j++)
            p(i, j) -= gain * before(axis, j);
        }
      }
    }
    for (int i = 0; i < 6; i++)
      result[t * 6 + i] = x(i, 0);
  }
}

void run() {
  int tracks = extent(10000), hits = extent(20);
  float *seen = floats(tracks * hits * 3), *result = floats(tracks * 6);
  TIMED(fit(tracks, hits, seen, 0.1f, result));
}
