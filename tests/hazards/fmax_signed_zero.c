// RUN: %hazard | %verdicts
// CHECK: @clamp forced: not transformed; threads: not transformed.

/* Hazard: fmax of a negative zero and a whole number that is 0. On a tie, x86
 * code gives one operand or the other, by whether the back end can see that the
 * second is no NaN, and that depends on the loop in which it is converted. */
#include <math.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline))
#define HARNESS __attribute__((noinline, optnone))
enum { N = 600 };

static double In[N][N], Out[N][N];
static int Least[N];
KERNEL void clamp(int n) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) Out[i][j] = fmax(In[i][j], Least[j]);
}
HARNESS int main(void) {
  volatile int n = N;
  for (int j = 0; j < N; j++) Least[j] = j % 3 - 1;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) In[i][j] = -0.5 * ((i + j) % 4);
  clamp(n);
  int negative = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) negative += Out[i][j] == 0 && signbit(Out[i][j]);
  printf("%d negative zeros\n", negative);
}
