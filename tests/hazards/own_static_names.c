// RUN: %hazard | %verdicts
// CHECK: @scores forced: fast only; threads: fast only.

/* Hazard: without the headers, a file may use the names of the C library for private things of its own. Threads and
 * the tracking of errno must still reach the library's. */
int printf(const char *, ...);
double log(double);

#define KERNEL __attribute__((noinline))
#define HARNESS __attribute__((noinline, optnone))
enum { N = 300 };

static volatile int getenv = 1, pthread_create = 2, pthread_join = 3, munmap = 4, memset = 5;
static double A[N][N], B[N][N], C[N][N];
KERNEL void scores(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += A[i][k] * B[j][k];
      C[i][j] = log(sum);
    }
}
HARNESS int main(void) {
  volatile int n = N;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) A[i][j] = (i + j) % 7, B[i][j] = i * j % 5;
  scores(n);
  printf("%a %d\n", C[17][N - 1], getenv + pthread_create + pthread_join + munmap + memset);
}
