// RUN: %hazard -O2 | %verdicts
// CHECK: @drift forced: fast only; threads: fast only.

/* Hazard: two local arrays live in separate blocks of one loop's body, so the
 * compiler gives them the same stack slot. An order that writes the second
 * before the last read of the first needs two slots. */
#include <stdio.h>

#define KERNEL __attribute__((noinline))
#define HARNESS __attribute__((noinline, optnone))
enum { N = 300 };

static double Grid[N][N];
KERNEL void drift(int steps, int n) {
  for (int t = 0; t < steps; t++) {
    {
      double half[N][N];
      for (int j = 1; j < n - 1; j++)
        for (int i = 1; i < n - 1; i++) half[i][j] = Grid[i][j] * 0.5;
      for (int j = 2; j < n - 2; j++)
        for (int i = 2; i < n - 2; i++) Grid[i][j] = half[i][j] + half[i - 1][j];
    }
    {
      double moved[N][N];
      for (int j = 1; j < n - 1; j++)
        for (int i = 1; i < n - 1; i++) moved[i][j] = Grid[i][j + 1] + 1;
      for (int j = 2; j < n - 2; j++)
        for (int i = 2; i < n - 2; i++) Grid[i][j] = moved[i][j];
    }
  }
}
HARNESS int main(void) {
  volatile int n = N, steps = 8;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) Grid[i][j] = (i * j) % 17;
  drift(steps, n);
  double sum = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) sum += Grid[i][j];
  printf("%.17g\n", sum);
}
