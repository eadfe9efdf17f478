// RUN: %hazard | %verdicts
// CHECK: @fields forced: fast only; threads: fast only.

/* Hazard: division by zero is made to trap. A sum over pairs of particles skips the pair of a particle
 * with itself, which is the only one at distance zero. */
#define _GNU_SOURCE
#include <fenv.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline))
#define HARNESS __attribute__((noinline, optnone))
enum { N = 512 };
static double place[N], charge[N], field[N];

KERNEL void fields(int n, double *field, const double *place, const double *charge) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      if (j != i) {
        double gap = place[i] - place[j];
        sum += charge[j] / (gap * gap);
      }
    field[i] = sum;
  }
}
HARNESS int main(void) {
  for (int i = 0; i < N; i++) place[i] = i * 0.25, charge[i] = 1 + i % 3;
  feenableexcept(FE_INVALID | FE_DIVBYZERO);
  fields(N, field, place, charge);
  printf("%a %a\n", field[0], field[N - 1]);
}
