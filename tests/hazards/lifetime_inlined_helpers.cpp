// RUN: %hazard -O2 | %verdicts
// CHECK: @by_planes forced: fast only; threads: fast only.
// CHECK: @by_rows forced: fast only; threads: fast only.
// CHECK: @one_after_another forced: fast only; threads: fast only.

// Hazard: each helper has a local array, and both are inlined into one loop, where they get the same stack slot. So
// does an array that lives only after the nest.
#include "Inputs/hazard.h"
#include <array>
enum { N = 120, W = 40 };

static double Grid[N][W], Big[N][N];
static inline void halve(double *row, int m) {
  std::array<double, W> half;
  for (int j = 0; j < m; j++) half[j] = row[j] * 0.5;
  for (int j = 0; j < m; j++) row[j] = half[j] + half[m - 1 - j];
}
static inline void shift(double *row, int m) {
  double moved[W];
  for (int j = 0; j < m; j++) moved[j] = row[j] + j;
  for (int j = 1; j < m; j++) row[j] = moved[j - 1] - moved[0];
}
KERNEL void by_rows(int n, int m) {
  for (int i = 0; i < n; i++) halve(Grid[i], m), shift(Grid[i], m);
}
template <int Step> __attribute__((always_inline)) inline void smooth(int n) {
  double copy[N][N];
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) copy[i][j] = Big[i][j] * 0.25 + Step;
  for (int j = Step; j < n; j++)
    for (int i = 1; i < n; i++) Big[i][j] = copy[i][j - Step] + copy[i - 1][j];
}
KERNEL void by_planes(int steps, int n) {
  for (int t = 0; t < steps; t++) smooth<1>(n), smooth<2>(n);
}
KERNEL void one_after_another(int n) { smooth<3>(n), smooth<4>(n); }
HARNESS int main() {
  volatile int n = N, m = W - 3, steps = 5;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) Grid[i][j % W] = Big[i][j] = i * j % 17;
  by_rows(n, m), report("rows", Grid, sizeof Grid);
  by_planes(steps, n), report("planes", Big, sizeof Big);
  one_after_another(n), report("another", Big, sizeof Big);
}
