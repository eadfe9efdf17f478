// RUN: %hazard | %verdicts
// CHECK: @product forced: fast only; threads: fast only.

/* Hazard: a program that knows nothing of threads runs a nest, forks, and runs
 * it again in the child. The child has none of the parent's pool of threads,
 * and must not wait for them. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define KERNEL __attribute__((noinline))
#define HARNESS __attribute__((noinline, optnone))
enum { N = 400 };

KERNEL void product(long n, double (*c)[n], double (*a)[n], double (*b)[n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}
static double A[N][N], B[N][N], C[N][N];
HARNESS int main(void) {
  volatile long n = N;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) A[i][j] = (i + j) % 7, B[i][j] = (i * j) % 5;
  product(n, C, A, B);
  printf("parent %g\n", C[17][N - 1]);
  fflush(stdout);
  pid_t child = fork();
  if (child < 0) return 2;
  if (child == 0) {
    alarm(10);
    product(n, C, A, B);
    printf("child %g\n", C[17][N - 1]);
    exit(0);
  }
  int status;
  waitpid(child, &status, 0);
  puts(WIFEXITED(status) ? "the child ended" : "the child hung");
}
