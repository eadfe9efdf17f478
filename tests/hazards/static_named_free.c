// RUN: %hazard | %verdicts
// CHECK: @product forced: fast only; threads: fast only.

/* Hazard: the file has a static function of its own that is called free, as it
 * may without <stdlib.h>. Generated code that releases scratch memory must
 * reach the C library's, or do without. */
int printf(const char *, ...);

#define KERNEL __attribute__((noinline))
#define HARNESS __attribute__((noinline, optnone))
enum { N = 300 };

/* A pool of nodes. */
struct node { struct node *next; long *uses; };
static struct node Pool[4], *Spare;
static long Uses;
HARNESS static void free(struct node *n) {
  ++*n->uses;
  n->next = Spare;
  Spare = n;
}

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
  for (int k = 0; k < 4; k++) Pool[k].uses = &Uses, free(&Pool[k]);
  product(n, C, A, B);
  printf("%ld nodes, the last is %d, %g\n", Uses, Spare == &Pool[3], C[17][N - 1]);
}
